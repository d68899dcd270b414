/* VACUUM's work on the table itself. Callers hold ShareUpdateExclusiveLock. */
#ifndef SNOWPRUNE_STORAGE_VACUUM_H
#define SNOWPRUNE_STORAGE_VACUUM_H

#include "utils/rel.h"

#include "storage/row_set.h"

typedef struct VacuumResult
{
	int64 sealed_partitions;
	int64 rewritten_partitions;
	int64 live_rows;
	int64 recently_dead_rows;
	TransactionId frozen_xid; /* for relfrozenxid; invalid to leave that alone */

	/* Row numbers given out that no longer have a row; and those that indexes are rid of. */
	uint64 vanished_rows;
	uint64 unindexed_rows;
} VacuumResult;

extern VacuumResult sp_vacuum(Relation relation, TransactionId oldest_xmin);
extern bool sp_collect_surviving_rows(Relation relation, RowNumber start, RowSet *set);
extern void sp_note_unindexed_rows(Relation relation, uint64 count);
extern void sp_note_live_rows(Relation relation, uint64 stored_rows, uint64 live_rows);

#endif
