/* Callbacks on a table's file as a whole. An empty file is an empty table, so heap's often serve. */
#include "compat.h"

#include "access/xact.h"
#include "commands/progress.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "storage/locator.h"
#include "storage/vacuum.h"
#include "storage/write_buffer.h"
#include "tableam/callbacks.h"
#include "tableam/slot.h"

/* Buffered rows go to the old file, which a rollback would bring back. */
static void
create_file(Relation relation, const RelFileLocator *file, char persistence,
			TransactionId *frozen_xid, MultiXactId *oldest_multixact)
{
	sp_flush_table(relation);
	GetHeapamTableAmRoutine()->relation_set_new_filelocator(relation, file, persistence, frozen_xid,
															oldest_multixact);
}

static void
truncate_in_place(Relation relation)
{
	sp_discard_table_buffers(relation);
	sp_forget_locators();
	RelationTruncate(relation, 0);
}

static void
copy_file(Relation relation, const RelFileLocator *file)
{
	sp_flush_table(relation);
	GetHeapamTableAmRoutine()->relation_copy_data(relation, file);
}

/* Rows that some snapshot may not see yet keep their origins. */
static void
copy_rows(Relation old_table, Relation new_table, Relation index, bool use_sort,
		  TransactionId oldest_xmin, TransactionId *frozen_xid, MultiXactId *oldest_multixact,
		  double *kept_rows, double *removed_rows, double *recently_dead_rows)
{
	TableScanDesc descriptor = table_beginscan(old_table, SnapshotAny, 0, NULL);
	TableScan *scan = ((ScanDescriptor *) descriptor)->scan;
	TupleTableSlot *slot = table_slot_create(old_table, NULL);
	CommandId command = GetCurrentCommandId(true);

	pgstat_progress_update_param(PROGRESS_CLUSTER_PHASE, PROGRESS_CLUSTER_PHASE_SEQ_SCAN_HEAP);
	for (int row; (row = sp_scan_next_row(scan, ForwardScanDirection)) >= 0;)
	{
		int position = sp_scan_position(scan, row);
		Origin origin = sp_reader_origin(&scan->reader, position);
		WriteBuffer *buffer = sp_write_buffer_for(new_table, command);

		if (TransactionIdPrecedes(origin.xid, oldest_xmin))
			origin = (Origin){FrozenTransactionId, 0};
		sp_slot_store(slot, &scan->reader, position);
		slot_getallattrs(slot);
		sp_write_buffer_never_stage(buffer);
		sp_write_buffer_add(buffer, new_table, origin, slot->tts_values, slot->tts_isnull);
		*kept_rows += 1;
		pgstat_progress_update_param(PROGRESS_CLUSTER_HEAP_TUPLES_WRITTEN, (int64) *kept_rows);
	}
	sp_flush_table(new_table);
	*removed_rows = (double) sp_metapage_row_count(scan->meta) - *kept_rows;
	ExecDropSingleTupleTableSlot(slot);
	table_endscan(descriptor);
}

static void
vacuum_table(Relation relation, VacuumParams *parameters, BufferAccessStrategy strategy)
{
	TimestampTz started = GetCurrentTimestamp();
	MultiXactId oldest_multixact;
	TransactionId oldest_xmin = sp_vacuum_oldest_xmin(relation, parameters, &oldest_multixact);

	pgstat_progress_start_command(PROGRESS_COMMAND_VACUUM, RelationGetRelid(relation));

	VacuumResult result =
		sp_vacuum(relation, oldest_xmin, parameters->truncate == VACOPTVALUE_ENABLED);

	sp_vacuum_report(relation, RelationGetNumberOfBlocks(relation), result.live_rows, 0,
					 result.frozen_xid, oldest_multixact, started);
	pgstat_progress_end_command();
	ereport((parameters->options & VACOPT_VERBOSE) ? INFO : DEBUG2,
			errmsg("finished vacuuming \"%s\": micro-partitions: %lld sealed, %lld settled, %lld "
				   "removed",
				   RelationGetRelationName(relation), (long long) result.sealed_partitions,
				   (long long) result.frozen_partitions, (long long) result.removed_partitions));
}

/* Large values are stored in the partitions. */
static bool
needs_toast_table(Relation relation)
{
	return false;
}

static void
estimate_size(Relation relation, int32 *column_widths, BlockNumber *pages, double *rows,
			  double *all_visible_fraction)
{
	Metapage meta;

	sp_metapage_read(relation, &meta);
	*rows = (double) sp_metapage_row_count(&meta);
	*pages = meta.block_count;
	*all_visible_fraction = 0;

	/* As for heap: a plan cached for a new table should still do once that has been filled. */
	if (*rows == 0 && relation->rd_rel->reltuples < 0 && !relation->rd_rel->relhassubclass)
		*rows = 1000;
}

void
sp_add_file_callbacks(TableAmRoutine *routine)
{
	routine->relation_set_new_filelocator = create_file;
	routine->relation_nontransactional_truncate = truncate_in_place;
	routine->relation_copy_data = copy_file;
	routine->relation_copy_for_cluster = copy_rows;
	routine->relation_vacuum = vacuum_table;
	routine->relation_size = table_block_relation_size;
	routine->relation_needs_toast_table = needs_toast_table;
	routine->relation_estimate_size = estimate_size;
}
