/* Feeding a table's rows to an index that is being built. */
#include "compat.h"

#include "catalog/index.h"
#include "catalog/pg_am.h"
#include "utils/snapmgr.h"

#include "storage/row_set.h"
#include "tableam/callbacks.h"
#include "tableam/slot.h"

typedef struct KeyMaker
{
	IndexInfo *index;
	EState *estate;
	TupleTableSlot *slot;
	ExprState *predicate;
	Datum values[INDEX_MAX_KEYS];
	bool nulls[INDEX_MAX_KEYS];
} KeyMaker;

static void
begin_keys(KeyMaker *maker, Relation table, IndexInfo *index)
{
	maker->index = index;
	maker->estate = CreateExecutorState();
	maker->slot = table_slot_create(table, NULL);
	maker->predicate = ExecPrepareQual(index->ii_Predicate, maker->estate);
	GetPerTupleExprContext(maker->estate)->ecxt_scantuple = maker->slot;
}

/* False if a partial index leaves the row out. */
static bool
make_keys(KeyMaker *maker, TableScan *scan, int row)
{
	ResetPerTupleExprContext(maker->estate);
	sp_slot_store(maker->slot, &scan->reader, sp_scan_position(scan, row));
	if (!ExecQual(maker->predicate, GetPerTupleExprContext(maker->estate)))
		return false;
	FormIndexDatum(maker->index, maker->slot, maker->estate, maker->values, maker->nulls);
	return true;
}

static void
end_keys(KeyMaker *maker)
{
	ExecDropSingleTupleTableSlot(maker->slot);
	FreeExecutorState(maker->estate);

	/* These pointed into the executor state. */
	maker->index->ii_ExpressionsState = NIL;
	maker->index->ii_PredicateState = NULL;
}

/* Rows that are deleted, but that an old snapshot may still see, take no part in unique checks. */
static double
feed_index(TableScan *scan, Relation index, IndexInfo *info, IndexBuildCallback add, void *state)
{
	Deletions *deletions = palloc(sizeof(Deletions));
	bool is_mvcc = scan->snapshot->snapshot_type == SNAPSHOT_MVCC;
	double live_rows = 0;
	uint16 rows[VECTOR_ROWS];
	KeyMaker maker;

	begin_keys(&maker, scan->layout.relation, info);
	sp_deletions_init(deletions, sp_scan_directory(scan)->meta->marks, SnapshotSelf, false);
	while (sp_scan_next_batch(scan, ForwardScanDirection))
	{
		int count = sp_mask_rows(&scan->batch.selection, rows);
		RowMask deleted;
		bool has_deleted =
			!is_mvcc && sp_deleted_rows(deletions, &scan->reader, scan->vector_number, &deleted);

		for (const uint16 *row = rows; row < rows + count; row++)
		{
			bool is_alive = !has_deleted || !sp_bit_test(deleted.words, *row);

			live_rows += is_alive;
			if (make_keys(&maker, scan, *row))
				add(index, &maker.slot->tts_tid, maker.values, maker.nulls, is_alive, state);
		}
	}
	end_keys(&maker);
	return live_rows;
}

/* A parallel build passes in a scan that it has begun. */
static double
build_index(Relation table, Relation index, IndexInfo *info, bool allow_synchronization,
			bool any_visible, bool reports_progress, BlockNumber first_block,
			BlockNumber block_count, IndexBuildCallback add, void *state, TableScanDesc descriptor)
{
	SnapshotData still_needed;

	if (index->rd_rel->relam == BRIN_AM_OID || first_block != 0 ||
		block_count != InvalidBlockNumber)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot build a BRIN index on snowprune table \"%s\"",
					   RelationGetRelationName(table)),
				errhint("The table's zone maps already skip rows as BRIN would."));
	if (descriptor == NULL)
	{
		Snapshot snapshot =
			info->ii_Concurrent ? RegisterSnapshot(GetTransactionSnapshot()) : SnapshotAny;

		descriptor = table_beginscan(table, snapshot, 0, NULL);
		descriptor->rs_flags |= info->ii_Concurrent ? SO_TEMP_SNAPSHOT : 0;
	}

	TableScan *scan = ((ScanDescriptor *) descriptor)->scan;

	if (scan->snapshot->snapshot_type != SNAPSHOT_MVCC)
		sp_scan_use_snapshots(scan, SnapshotAny, sp_snapshot_of_needed_rows(&still_needed, table));

	double live_rows = feed_index(scan, index, info, add, state);

	table_endscan(descriptor);
	return live_rows;
}

static bool
next_indexed_row(ValidateIndexState *state, RowNumber *row)
{
	ItemPointerData tid;
	Datum value;
	bool is_null;

	if (!tuplesort_getdatum(state->tuplesort, true, false, &value, &is_null, NULL))
		return false;
	itemptr_decode(&tid, DatumGetInt64(value));
	*row = sp_row_from_tid(&tid);
	return true;
}

static void
add_missing_rows(TableScan *scan, RowSet *indexed, Relation index, KeyMaker *maker,
				 ValidateIndexState *state)
{
	sp_scan_restart(scan);
	for (int row; (row = sp_scan_next_row(scan, ForwardScanDirection)) >= 0;)
	{
		RowNumber number = sp_reader_row_number(&scan->reader, sp_scan_position(scan, row));

		state->htups += number >= indexed->start && number < indexed->end;
		if (!sp_row_set_lacks(indexed, number) || !make_keys(maker, scan, row))
			continue;
		index_insert(
			index, maker->values, maker->nulls, &maker->slot->tts_tid, scan->layout.relation,
			maker->index->ii_Unique ? UNIQUE_CHECK_YES : UNIQUE_CHECK_NO, false, maker->index);
		state->tups_inserted += 1;
	}
}

/* The index's TIDs come sorted but the table's do not, so they meet in a set, a window at a time. */
static void
complete_index(Relation table, Relation index, IndexInfo *info, Snapshot snapshot,
			   ValidateIndexState *state)
{
	TableScan *scan = sp_scan_begin(table, snapshot);
	RowNumber row;
	bool has_row = next_indexed_row(state, &row);
	KeyMaker maker;

	begin_keys(&maker, table, info);
	for (RowNumber start = 0; start < ROW_NUMBER_LIMIT;)
	{
		RowSet indexed;

		sp_row_set_init(&indexed, start, ROW_NUMBER_LIMIT);
		for (; has_row && !sp_row_set_is_full(&indexed); has_row = next_indexed_row(state, &row))
			sp_row_set_add(&indexed, row);
		if (has_row)
			indexed.end = row;
		add_missing_rows(scan, &indexed, index, &maker, state);
		start = indexed.end;
		sp_row_set_free(&indexed);
	}
	end_keys(&maker);
	sp_scan_end(scan);
}

void
sp_add_index_build_callbacks(TableAmRoutine *routine)
{
	routine->index_build_range_scan = build_index;
	routine->index_validate_scan = complete_index;
}
