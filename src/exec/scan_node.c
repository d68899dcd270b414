/* Running SnowpruneScan. Pruning is done afresh at each execution, since plans outlive inserts. */
#include "compat.h"

#include "access/parallel.h"

#include "exec/bulk_delete.h"
#include "exec/scan_node.h"
#include "vector/kernels.h"

typedef struct ParallelState
{
	bool operands_are_safe; /* the leader evaluated them all without an error */
	SharedScan scan;
} ParallelState;

static CustomScan *
plan_of(const ScanNode *node)
{
	return (CustomScan *) node->base.ss.ps.plan;
}

static bool
is_instrumented(const ScanNode *node)
{
	return node->base.ss.ps.state->es_instrument != 0;
}

static Share
judge_entry(DirectoryCursor *cursor, const DirectoryEntry *entry, void *filter)
{
	return sp_filter_judge(filter, sp_zones_at_cursor(cursor));
}

static bool
admit_entry(DirectoryCursor *cursor, const DirectoryEntry *entry, void *scan)
{
	ScanNode *node = ((TableScan *) scan)->owner;

	return judge_entry(cursor, entry, node->filter) != SHARE_NONE;
}

static void
count_rows_read(const ScanNode *node, int count)
{
	Relation relation = node->base.ss.ss_currentRelation;

	if (pgstat_should_count_relation(relation))
		sp_rows_returned(relation) += count;
}

static bool
enter_partition(TableScan *scan)
{
	ScanNode *node = scan->owner;
	ZoneSource zones = sp_zones_at_cursor(&scan->cursor);
	bool has_row = node->filter->has_pending && sp_scan_next_position(scan, -1) >= 0;
	Share share = sp_filter_enter_partition(node->filter, zones, has_row);

	if (share == SHARE_NONE)
		return false;
	if (share == SHARE_ALL && node->filter->prunes && node->take_metadata != NULL &&
		sp_scan_sees_all_rows(scan) &&
		node->take_metadata(node->consumer, zones, scan->reader.row_count))
	{
		node->counters.values[COUNTER_FROM_METADATA]++;
		count_rows_read(node, scan->reader.row_count);
		return false;
	}
	node->counters.values[COUNTER_SCANNED]++;
	return true;
}

static const Zone *
vector_zone(void *argument, int column)
{
	ScanNode *node = argument;
	ChunkReader *chunk = sp_reader_chunk(&node->scan->reader, column);

	if (chunk == NULL)
		return sp_cursor_zone(&node->scan->cursor, column);
	sp_chunk_vector_zone(chunk, node->scan->vector_number, &node->vector_zone);
	return &node->vector_zone;
}

/* Under EXPLAIN, even a vector that is ruled out is loaded, to count its visible rows. */
static bool
admit_vector(TableScan *scan)
{
	ScanNode *node = scan->owner;
	ZoneSource zones = {vector_zone, node};

	if (sp_filter_enter_vector(node->filter, scan->reader.row_count > VECTOR_ROWS ? &zones : NULL))
		return true;
	if (is_instrumented(node))
	{
		sp_scan_load_batch(scan, scan->vector_number);
		node->counters.values[COUNTER_REMOVED_ROWS] +=
			sp_kernels->count_rows(&scan->batch.selection);
	}
	return false;
}

static void
filter_batch(TableScan *scan)
{
	ScanNode *node = scan->owner;
	RowMask *rows = &scan->batch.selection;
	int count = sp_kernels->count_rows(rows);

	count_rows_read(node, count);
	sp_filter_batch(node->filter, &scan->batch, rows);
	if (is_instrumented(node))
		node->counters.values[COUNTER_REMOVED_ROWS] += count - sp_kernels->count_rows(rows);
	if (node->deletes_for != NULL)
		sp_bulk_delete(node);
}

static void
begin(CustomScanState *state, EState *estate, int flags)
{
	ScanNode *node = (ScanNode *) state;
	CustomScan *plan = plan_of(node);
	Relation relation = state->ss.ss_currentRelation;
	TupleTableSlot *slot = state->ss.ss_ScanTupleSlot;

	node->scan = sp_scan_begin(relation, estate->es_snapshot);
	node->scan->hooks = (ScanHooks){admit_entry, enter_partition, admit_vector, filter_batch};
	node->scan->owner = node;
	node->filter = sp_filter_create(&state->ss, plan->custom_exprs,
									list_nth(plan->custom_private, SCAN_PRIVATE_MAY_RUN_AHEAD));
	sp_column_set_init(&node->output, (Node *) plan->scan.plan.targetlist, plan->scan.scanrelid,
					   RelationGetDescr(relation));

	/* WHERE CURRENT OF looks for the TID in the scan slot. */
	node->output.has_tid = true;
	ExecStoreAllNullTuple(slot);
	slot->tts_tableOid = RelationGetRelid(relation);

	/* Now, because operands that can fail cannot be tried once parallel mode has begun. */
	sp_filter_bind(node->filter, BIND_BEFORE_START);

	if (is_instrumented(node) && !IsParallelWorker() && estate->es_plannedstmt->parallelModeNeeded)
		intVal(list_nth(plan->custom_private, SCAN_PRIVATE_COUNTER_ADDRESS)) =
			(int) sp_counters_expect_workers(&node->counters, estate, plan->scan.scanrelid);
}

/* How many partitions the filter leaves now. */
int64
sp_scan_node_count_assigned(ScanNode *node)
{
	return sp_scan_count_partitions(node->scan, judge_entry, node->filter);
}

static void
count_pass(ScanNode *node)
{
	if (!is_instrumented(node))
		return;
	node->counters.values[COUNTER_PASSES]++;
	node->counters.values[COUNTER_ASSIGNED] += sp_scan_node_count_assigned(node);
}

static void
start(ScanNode *node)
{
	node->is_started = true;
	sp_filter_bind(node->filter, BIND_AHEAD);
	if (node->scan->shared == NULL)
		count_pass(node);
	pgstat_count_heap_scan(node->base.ss.ss_currentRelation);
}

static void
finish(ScanNode *node)
{
	node->counters.values[COUNTER_FINISHED_PASSES] += !node->is_finished;
	node->is_finished = true;
}

/* Columns that nothing reads stay NULL from one row to the next. */
static TupleTableSlot *
fill_slot(ScanNode *node)
{
	TupleTableSlot *slot = node->base.ss.ss_ScanTupleSlot;

	if (unlikely(TTS_EMPTY(slot) || TTS_SHOULDFREE(slot)))
		ExecStoreAllNullTuple(slot);
	return slot;
}

static TupleTableSlot *
next_row(ScanState *state)
{
	ScanNode *node = (ScanNode *) state;
	Batch *batch = &node->scan->batch;
	TupleTableSlot *slot = fill_slot(node);
	int row;

	if (unlikely(!node->is_started))
		start(node);
	while ((row = sp_scan_next_row(node->scan, state->ps.state->es_direction)) >= 0)
	{
		if (node->filter->remaining_count > 0 && !sp_filter_row(node->filter, batch, row))
		{
			node->counters.values[COUNTER_REMOVED_ROWS]++;
			continue;
		}

		MemoryContext caller =
			MemoryContextSwitchTo(state->ps.ps_ExprContext->ecxt_per_tuple_memory);

		sp_column_set_store(&node->output, batch, row, slot);
		MemoryContextSwitchTo(caller);
		return slot;
	}
	finish(node);
	return ExecClearTuple(slot);
}

static bool
recheck_row(ScanState *state, TupleTableSlot *slot)
{
	return sp_filter_test_slot(((ScanNode *) state)->filter, slot);
}

/* A recheck supplies its row in the table's kind of slot, which our expressions cannot read. */
static TupleTableSlot *
execute(CustomScanState *state)
{
	EPQState *recheck = state->ss.ps.state->es_epq_active;
	Index index = ((Scan *) state->ss.ps.plan)->scanrelid - 1;
	TupleTableSlot *supplied = recheck != NULL ? recheck->relsubs_slot[index] : NULL;

	if (likely(TupIsNull(supplied)))
		return ExecScan(&state->ss, next_row, recheck_row);

	recheck->relsubs_slot[index] = ExecCopySlot(state->ss.ss_ScanTupleSlot, supplied);
	state->ss.ss_ScanTupleSlot->tts_tid = supplied->tts_tid;

	TupleTableSlot *result = ExecScan(&state->ss, next_row, recheck_row);

	recheck->relsubs_slot[index] = supplied;
	return result;
}

/* Instead of ExecProcNode, for a parent that takes every row. NULL at the end. */
Batch *
sp_scan_node_next_batch(ScanNode *node)
{
	PlanState *state = &node->base.ss.ps;
	Batch *batch = &node->scan->batch;
	int count = 0;

	if (state->chgParam != NULL)
		ExecReScan(state);
	if (state->instrument != NULL)
		InstrStartNode(state->instrument);
	if (!node->is_started)
		start(node);
	fill_slot(node);
	while (count == 0 && sp_scan_next_batch(node->scan, ForwardScanDirection))
	{
		node->counters.values[COUNTER_REMOVED_ROWS] +=
			sp_filter_remaining_rows(node->filter, batch, &batch->selection);
		count = sp_kernels->count_rows(&batch->selection);
	}
	if (count == 0)
		finish(node);
	if (state->instrument != NULL)
		InstrStopNode(state->instrument, count);
	return count > 0 ? batch : NULL;
}

static void
rescan(CustomScanState *state)
{
	ScanNode *node = (ScanNode *) state;

	sp_scan_restart(node->scan);
	sp_filter_rescan(node->filter);
	node->is_started = node->is_finished = false;
	ExecScanReScan(&state->ss);
}

static void
end(CustomScanState *state)
{
	ScanNode *node = (ScanNode *) state;
	CustomScan *plan = plan_of(node);
	uint32 address = intVal(list_nth(plan->custom_private, SCAN_PRIVATE_COUNTER_ADDRESS));

	node->counters.values[COUNTER_BYTES] = sp_reader_bytes_read(&node->scan->reader);
	if (IsParallelWorker() && is_instrumented(node) && address != 0)
		sp_counters_send(&node->counters, address, plan->scan.scanrelid);
	sp_scan_end(node->scan);
}

static Size
estimate_shared(CustomScanState *state, ParallelContext *context)
{
	return sizeof(ParallelState);
}

static void
initialize_shared(CustomScanState *state, ParallelContext *context, void *memory)
{
	ScanNode *node = (ScanNode *) state;
	ParallelState *shared = memory;

	sp_shared_scan_init(&shared->scan, state->ss.ss_currentRelation, node->scan->snapshot);
	sp_scan_join(node->scan, &shared->scan);
	shared->operands_are_safe = !node->filter->has_pending;

	/* Gather has run the subqueries whose results it passes down. */
	sp_filter_bind(node->filter, BIND_AHEAD);
	count_pass(node);
}

static void
reinitialize_shared(CustomScanState *state, ParallelContext *context, void *memory)
{
	sp_shared_scan_restart(&((ParallelState *) memory)->scan);
	count_pass((ScanNode *) state);
}

static void
initialize_worker(CustomScanState *state, shm_toc *contents, void *memory)
{
	ScanNode *node = (ScanNode *) state;
	ParallelState *shared = memory;

	sp_scan_join(node->scan, &shared->scan);
	if (shared->operands_are_safe)
		sp_filter_bind(node->filter, BIND_REACHED);
}

static const CustomExecMethods methods = {
	.CustomName = "SnowpruneScan",
	.BeginCustomScan = begin,
	.ExecCustomScan = execute,
	.EndCustomScan = end,
	.ReScanCustomScan = rescan,
	.EstimateDSMCustomScan = estimate_shared,
	.InitializeDSMCustomScan = initialize_shared,
	.ReInitializeDSMCustomScan = reinitialize_shared,
	.InitializeWorkerCustomScan = initialize_worker,
	.ExplainCustomScan = sp_explain_scan,
};

/* NULL for any other node. */
ScanNode *
sp_as_scan_node(PlanState *state)
{
	return IsA(state, CustomScanState) && ((CustomScanState *) state)->methods == &methods
			   ? (ScanNode *) state
			   : NULL;
}

static Node *
create_state(CustomScan *plan)
{
	ScanNode *node = (ScanNode *) newNode(sizeof(ScanNode), T_CustomScanState);

	node->base.methods = &methods;
	return (Node *) node;
}

const CustomScanMethods sp_scan_plan_methods = {"SnowpruneScan", create_state};
