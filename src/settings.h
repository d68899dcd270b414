/* The snowprune.* settings. Every layer may read them. */
#ifndef SNOWPRUNE_SETTINGS_H
#define SNOWPRUNE_SETTINGS_H

#define MAX_PARTITION_ROWS 65536

extern int sp_partition_rows;
extern bool sp_enable_pruning;
extern bool sp_enable_vectorization;
extern int sp_debug_encoding; /* an Encoding */

/* Whether the library is in shared_preload_libraries. */
extern bool sp_is_preloaded;

#endif
