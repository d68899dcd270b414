/* Rewriting partitions to be rid of deleted rows. Callers hold ShareUpdateExclusiveLock. */
#ifndef SNOWPRUNE_STORAGE_COMPACT_H
#define SNOWPRUNE_STORAGE_COMPACT_H

#include "utils/rel.h"

/* Both return the number of partitions replaced. */
extern int64 sp_compact(Relation relation);
extern int64 sp_purge(Relation relation);

#endif
