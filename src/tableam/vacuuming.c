/* VACUUM: the table, then its indexes, then the statistics. */
#include "compat.h"

#include "access/multixact.h"
#include "commands/progress.h"
#include "utils/timestamp.h"

#include "storage/reclaim.h"
#include "storage/vacuum.h"
#include "tableam/callbacks.h"

typedef struct Indexes
{
	int count;
	Relation *relations;
	IndexBulkDeleteResult **results;
	IndexVacuumInfo info;
} Indexes;

static bool
has_vanished(ItemPointer tid, void *survivors)
{
	return sp_row_set_lacks(survivors, sp_row_from_tid(tid));
}

static void
delete_vanished_entries(Relation table, Indexes *indexes)
{
	RowSet survivors = {0};
	bool is_last = false;

	pgstat_progress_update_param(PROGRESS_VACUUM_PHASE, PROGRESS_VACUUM_PHASE_VACUUM_INDEX);
	while (!is_last)
	{
		is_last = sp_collect_surviving_rows(table, survivors.end, &survivors);
		for (int index = 0; index < indexes->count; index++)
		{
			indexes->info.index = indexes->relations[index];
			indexes->results[index] = index_bulk_delete(&indexes->info, indexes->results[index],
														has_vanished, &survivors);
		}
		sp_row_set_free(&survivors);
	}
}

static void
vacuum_indexes(Relation table, const VacuumResult *result, BufferAccessStrategy strategy)
{
	Indexes indexes = {.info = {.message_level = DEBUG2,
								.num_heap_tuples = (double) result->live_rows,
								.strategy = strategy}};

#if PG_VERSION_NUM >= 160000
	indexes.info.heaprel = table;
#endif
	vac_open_indexes(table, RowExclusiveLock, &indexes.count, &indexes.relations);
	indexes.results = palloc0(indexes.count * sizeof(IndexBulkDeleteResult *));
	if (indexes.count > 0 && result->vanished_rows != result->unindexed_rows)
	{
		delete_vanished_entries(table, &indexes);
		sp_note_unindexed_rows(table, result->vanished_rows);
	}

	pgstat_progress_update_param(PROGRESS_VACUUM_PHASE, PROGRESS_VACUUM_PHASE_INDEX_CLEANUP);
	for (int index = 0; index < indexes.count; index++)
	{
		indexes.info.index = indexes.relations[index];

		IndexBulkDeleteResult *counts = index_vacuum_cleanup(&indexes.info, indexes.results[index]);

		if (counts != NULL && !counts->estimated_count)
			sp_update_class_statistics(indexes.info.index, counts->num_pages,
									   counts->num_index_tuples, InvalidTransactionId,
									   InvalidMultiXactId);
	}
	vac_close_indexes(indexes.count, indexes.relations, NoLock);
}

static void
vacuum_table(Relation table, VacuumParams *parameters, BufferAccessStrategy strategy)
{
	TimestampTz started = GetCurrentTimestamp();
	MultiXactId oldest_multixact;
	TransactionId oldest_xmin =
		sp_limit_to_snapshots(table, sp_vacuum_oldest_xmin(table, parameters, &oldest_multixact));

	pgstat_progress_start_command(PROGRESS_COMMAND_VACUUM, RelationGetRelid(table));
	pgstat_progress_update_param(PROGRESS_VACUUM_PHASE, PROGRESS_VACUUM_PHASE_SCAN_HEAP);

	VacuumResult result = sp_vacuum(table, oldest_xmin);

	if (parameters->index_cleanup != VACOPTVALUE_DISABLED)
		vacuum_indexes(table, &result, strategy);
	if (parameters->truncate == VACOPTVALUE_ENABLED)
		sp_truncate_if_empty(table);
	sp_reclaim_free_pages(table, parameters->truncate == VACOPTVALUE_ENABLED);
	sp_update_class_statistics(table, RelationGetNumberOfBlocks(table), (double) result.live_rows,
							   result.frozen_xid, oldest_multixact);
	pgstat_report_vacuum(RelationGetRelid(table), false, result.live_rows,
						 result.recently_dead_rows, started);
	pgstat_progress_end_command();
	ereport((parameters->options & VACOPT_VERBOSE) ? INFO : DEBUG2,
			errmsg("finished vacuuming \"%s\": %lld micro-partitions sealed, %lld rewritten",
				   RelationGetRelationName(table), (long long) result.sealed_partitions,
				   (long long) result.rewritten_partitions),
			errdetail("%lld rows remain; %lld more are dead but not yet removable.",
					  (long long) result.live_rows, (long long) result.recently_dead_rows));
}

void
sp_add_vacuum_callbacks(TableAmRoutine *routine)
{
	routine->relation_vacuum = vacuum_table;
}
