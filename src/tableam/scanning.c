/* Plain sequential scans, as COPY TO and table rewrites use. They prune nothing. */
#include "compat.h"

#include "utils/snapmgr.h"

#include "storage/write_buffer.h"
#include "tableam/callbacks.h"
#include "tableam/slot.h"

typedef struct ParallelScan
{
	ParallelTableScanDescData base;
	SharedScan shared;
} ParallelScan;

static TableScanDesc
scan_begin(Relation relation, Snapshot snapshot, int key_count, ScanKey keys,
		   ParallelTableScanDesc parallel, uint32 flags)
{
	ScanDescriptor *descriptor = palloc0(sizeof(ScanDescriptor));

	if (key_count > 0)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("snowprune tables do not support scan keys"));
	RelationIncrementReferenceCount(relation);
	descriptor->base.rs_rd = relation;
	descriptor->base.rs_snapshot = snapshot;
	descriptor->base.rs_flags = flags;
	descriptor->base.rs_parallel = parallel;
	descriptor->scan = sp_scan_begin(relation, snapshot != NULL ? snapshot : SnapshotSelf);
	descriptor->block = InvalidBlockNumber;
	if (parallel != NULL)
		sp_scan_join(descriptor->scan, &((ParallelScan *) parallel)->shared);
	if (flags & (SO_TYPE_SEQSCAN | SO_TYPE_SAMPLESCAN))
		pgstat_count_heap_scan(relation);
	return &descriptor->base;
}

static void
scan_end(TableScanDesc base)
{
	ScanDescriptor *descriptor = (ScanDescriptor *) base;

	if (base->rs_flags & SO_TYPE_ANALYZE)
		sp_finish_analyzing(descriptor);
	if (descriptor->locator != NULL)
		sp_locator_release(descriptor->locator);
	sp_scan_end(descriptor->scan);
	RelationDecrementReferenceCount(base->rs_rd);
	if (base->rs_flags & SO_TEMP_SNAPSHOT)
		UnregisterSnapshot(base->rs_snapshot);
	pfree(base);
}

static void
scan_rescan(TableScanDesc base, ScanKey keys, bool set_parameters, bool allow_strategy,
			bool allow_synchronization, bool allow_page_mode)
{
	ScanDescriptor *descriptor = (ScanDescriptor *) base;

	sp_scan_restart(descriptor->scan);
	descriptor->block = InvalidBlockNumber;
	descriptor->offset_count = 0;
	if (base->rs_flags & SO_TYPE_SEQSCAN)
		pgstat_count_heap_scan(base->rs_rd);
}

/* A dirty snapshot says, row by row, which transaction to wait for. */
static bool
passes_dirty_check(TableScan *scan, int row)
{
	return sp_row_is_visible(scan->layout.relation,
							 sp_reader_row_number(&scan->reader, sp_scan_position(scan, row)),
							 scan->snapshot);
}

static bool
scan_next(TableScanDesc base, ScanDirection direction, TupleTableSlot *slot)
{
	TableScan *scan = ((ScanDescriptor *) base)->scan;
	int row;

	if (unlikely(scan->reader.opening == 0) && slot->tts_tupleDescriptor != scan->layout.descriptor)
		sp_scan_use_descriptor(scan, slot->tts_tupleDescriptor);
	do
		row = sp_scan_next_row(scan, direction);
	while (row >= 0 && scan->snapshot->snapshot_type == SNAPSHOT_DIRTY &&
		   !passes_dirty_check(scan, row));
	if (row < 0)
	{
		ExecClearTuple(slot);
		return false;
	}
	sp_slot_store(slot, &scan->reader, sp_scan_position(scan, row));
	pgstat_count_heap_getnext(base->rs_rd);
	return true;
}

static Size
parallel_estimate(Relation relation)
{
	return sizeof(ParallelScan);
}

/* The scan's snapshot is not passed in. The active one serves to take the predicate lock. */
static Size
parallel_initialize(Relation relation, ParallelTableScanDesc parallel)
{
#if PG_VERSION_NUM >= 180000
	parallel->phs_locator = relation->rd_locator;
#else
	parallel->phs_relid = RelationGetRelid(relation);
#endif
	parallel->phs_syncscan = false;
	sp_flush_table(relation);
	sp_shared_scan_init(&((ParallelScan *) parallel)->shared, relation,
						ActiveSnapshotSet() ? GetActiveSnapshot() : SnapshotAny);
	return sizeof(ParallelScan);
}

static void
parallel_reinitialize(Relation relation, ParallelTableScanDesc parallel)
{
	sp_shared_scan_restart(&((ParallelScan *) parallel)->shared);
}

void
sp_add_scan_callbacks(TableAmRoutine *routine)
{
	routine->scan_begin = scan_begin;
	routine->scan_end = scan_end;
	routine->scan_rescan = scan_rescan;
	routine->scan_getnextslot = scan_next;
	routine->parallelscan_estimate = parallel_estimate;
	routine->parallelscan_initialize = parallel_initialize;
	routine->parallelscan_reinitialize = parallel_reinitialize;
}
