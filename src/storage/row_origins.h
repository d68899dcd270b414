/* The origins of the rows of a partition that more than one command filled. */
#ifndef SNOWPRUNE_STORAGE_ROW_ORIGINS_H
#define SNOWPRUNE_STORAGE_ROW_ORIGINS_H

#include "encoding/bytes.h"
#include "storage/metapage.h"
#include "storage/visibility.h"

typedef struct OriginRun
{
	Origin origin;
	uint16 first; /* positions in the partition */
	uint16 last;
} OriginRun;

/*
 * Two lists, each in order of position. Runs that were known to have committed come last, and a
 * snapshot newer than all of them need not read them. Rows in neither list are frozen.
 */
typedef struct RowOrigins
{
	TransactionId newest_committed;
	uint32 open_count;
	uint32 committed_count;
	OriginRun runs[FLEXIBLE_ARRAY_MEMBER];
} RowOrigins;

extern void sp_origins_store(Change *change, DirectoryEntry *entry, const OriginRun *runs,
							 int count);
extern RowOrigins *sp_origins_read(Relation relation, const DirectoryEntry *entry);
extern OriginRun *sp_origins_in_order(const RowOrigins *origins, int *count);
extern Origin sp_origin_at(const RowOrigins *origins, int position);
extern int sp_origins_hide_unseen(const RowOrigins *origins, Relation relation, Snapshot snapshot,
								  uint64 *rows);

#endif
