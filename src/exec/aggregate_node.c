/* Running SnowpruneAggregate. */
#include "compat.h"

#include "catalog/objectaccess.h"
#include "catalog/pg_proc.h"
#include "nodes/makefuncs.h"
#include "utils/lsyscache.h"

#include "exec/accumulator.h"
#include "exec/aggregate_node.h"
#include "exec/scan_node.h"
#include "vector/arithmetic.h"
#include "vector/kernels.h"

typedef struct Aggregate
{
	Accumulator accumulator;
	Filter *filter; /* NULL without a FILTER clause */
	Expr *argument; /* NULL for count(*) */
	Arithmetic *kernel;

	/* For batches that the kernel declines. */
	ExprState *evaluator;
	ColumnSet columns;
} Aggregate;

typedef struct AggregateNode
{
	CustomScanState base;
	ScanNode *input;
	int count;
	Aggregate *aggregates;
	bool is_done;
} AggregateNode;

/* The column that is the whole argument, or -1. */
static int
bare_column(const Aggregate *aggregate)
{
	return IsA(aggregate->argument, Var) ? Max(((Var *) aggregate->argument)->varattno - 1, -1)
										 : -1;
}

static bool
take_metadata(void *consumer, ZoneSource zones, int row_count)
{
	AggregateNode *node = consumer;
	Aggregate *end = node->aggregates + node->count;

	for (Aggregate *aggregate = node->aggregates; aggregate < end; aggregate++)
		if (aggregate->filter != NULL ||
			(aggregate->argument != NULL &&
			 (bare_column(aggregate) < 0 ||
			  !sp_accumulator_can_take_zone(&aggregate->accumulator,
											zones.zone(zones.argument, bare_column(aggregate))))))
			return false;

	ExprContext *context = node->base.ss.ps.ps_ExprContext;
	MemoryContext caller = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);

	for (Aggregate *aggregate = node->aggregates; aggregate < end; aggregate++)
		if (aggregate->argument == NULL)
			aggregate->accumulator.count += row_count;
		else
			sp_accumulate_zone(&aggregate->accumulator,
							   zones.zone(zones.argument, bare_column(aggregate)));
	MemoryContextSwitchTo(caller);
	ResetExprContext(context);
	return true;
}

static void
check_permission(Oid function)
{
	AclResult result = sp_function_aclcheck(function);

	if (result != ACLCHECK_OK)
		aclcheck_error(result, OBJECT_AGGREGATE, get_func_name(function));
	InvokeFunctionExecuteHook(function);
}

/* Expressions are evaluated on the scan's slot, so they belong to the scan. */
static void
init_aggregate(Aggregate *aggregate, const Aggref *call, ScanState *scan)
{
	check_permission(call->aggfnoid);
	sp_accumulator_init(&aggregate->accumulator, call);
	if (call->aggfilter != NULL)
	{
		aggregate->filter = sp_filter_create(scan, make_ands_implicit(call->aggfilter), NIL);
		sp_filter_bind(aggregate->filter, BIND_BEFORE_START);
	}
	if (call->aggstar)
		return;
	aggregate->argument = linitial_node(TargetEntry, call->args)->expr;
	aggregate->kernel = sp_arithmetic_compile(aggregate->argument);
	aggregate->evaluator = ExecInitExpr(aggregate->argument, &scan->ps);
	sp_column_set_init(&aggregate->columns, (Node *) aggregate->argument,
					   ((Scan *) scan->ps.plan)->scanrelid,
					   RelationGetDescr(scan->ss_currentRelation));
}

static void
begin(CustomScanState *state, EState *estate, int flags)
{
	AggregateNode *node = (AggregateNode *) state;
	CustomScan *plan = (CustomScan *) state->ss.ps.plan;

	node->input = (ScanNode *) ExecInitNode(outerPlan(plan), estate,
											flags & ~(EXEC_FLAG_BACKWARD | EXEC_FLAG_MARK));
	node->input->take_metadata = take_metadata;
	node->input->consumer = node;
	outerPlanState(state) = &node->input->base.ss.ps;

	node->count = list_length(plan->custom_scan_tlist);
	node->aggregates = palloc0(node->count * sizeof(Aggregate));
	for (int index = 0; index < node->count; index++)
		init_aggregate(&node->aggregates[index],
					   (Aggref *) list_nth_node(TargetEntry, plan->custom_scan_tlist, index)->expr,
					   &node->input->base.ss);
}

static void
accumulate_by_rows(Aggregate *aggregate, ScanState *scan, Batch *batch, const RowMask *rows)
{
	ExprContext *context = scan->ps.ps_ExprContext;
	MemoryContext caller = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
	uint16 listed[VECTOR_ROWS];
	int count = sp_mask_rows(rows, listed);

	context->ecxt_scantuple = scan->ss_ScanTupleSlot;
	for (int index = 0; index < count; index++)
	{
		bool is_null;

		CHECK_FOR_INTERRUPTS();
		sp_column_set_store(&aggregate->columns, batch, listed[index], scan->ss_ScanTupleSlot);

		Datum value = ExecEvalExpr(aggregate->evaluator, context, &is_null);

		if (!is_null)
			sp_accumulate_value(&aggregate->accumulator, value);
		ResetExprContext(context);
	}
	MemoryContextSwitchTo(caller);
}

static void
accumulate_batch(Aggregate *aggregate, ScanState *scan, Batch *batch)
{
	RowMask rows = batch->selection;

	if (aggregate->filter != NULL)
	{
		sp_filter_enter_vector(aggregate->filter, NULL);
		sp_filter_batch(aggregate->filter, batch, &rows);
		sp_filter_remaining_rows(aggregate->filter, batch, &rows);
	}
	if (aggregate->argument == NULL || sp_mask_is_empty(&rows))
	{
		aggregate->accumulator.count += sp_kernels->count_rows(&rows);
		return;
	}

	Vector *vector = aggregate->kernel != NULL ? sp_arithmetic_run(aggregate->kernel, batch) : NULL;

	if (vector != NULL)
		sp_accumulate_vector(&aggregate->accumulator, vector, &rows);
	else
		accumulate_by_rows(aggregate, scan, batch, &rows);
}

static TupleTableSlot *
compute(ScanState *state)
{
	AggregateNode *node = (AggregateNode *) state;
	ExprContext *context = state->ps.ps_ExprContext;
	TupleTableSlot *slot = ExecClearTuple(state->ss_ScanTupleSlot);
	MemoryContext caller = CurrentMemoryContext;
	Batch *batch;

	if (node->is_done)
		return slot;
	node->is_done = true;
	for (int index = 0; index < node->count; index++)
		if (node->aggregates[index].filter != NULL)
			sp_filter_bind(node->aggregates[index].filter, BIND_AHEAD);
	while ((batch = sp_scan_node_next_batch(node->input)) != NULL)
	{
		MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
		for (int index = 0; index < node->count; index++)
			accumulate_batch(&node->aggregates[index], &node->input->base.ss, batch);
		MemoryContextSwitchTo(caller);
		ResetExprContext(context);
	}

	MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
	for (int index = 0; index < node->count; index++)
		slot->tts_values[index] =
			sp_accumulator_result(&node->aggregates[index].accumulator, &slot->tts_isnull[index]);
	MemoryContextSwitchTo(caller);
	return ExecStoreVirtualTuple(slot);
}

/* ExecScan would take this node for a pushed-down join during a recheck of updated rows. */
static TupleTableSlot *
execute(CustomScanState *state)
{
	PlanState *plan_state = &state->ss.ps;
	TupleTableSlot *slot = compute(&state->ss);

	plan_state->ps_ExprContext->ecxt_scantuple = slot;
	if (TupIsNull(slot))
		return NULL;
	if (!ExecQual(plan_state->qual, plan_state->ps_ExprContext))
	{
		InstrCountFiltered1(state, 1);
		return NULL;
	}
	return plan_state->ps_ProjInfo != NULL ? ExecProject(plan_state->ps_ProjInfo) : slot;
}

static void
rescan(CustomScanState *state)
{
	AggregateNode *node = (AggregateNode *) state;

	node->is_done = false;
	for (int index = 0; index < node->count; index++)
	{
		sp_accumulator_reset(&node->aggregates[index].accumulator);
		if (node->aggregates[index].filter != NULL)
			sp_filter_rescan(node->aggregates[index].filter);
	}
	if (outerPlanState(state)->chgParam == NULL)
		ExecReScan(outerPlanState(state));
}

static void
end(CustomScanState *state)
{
	ExecEndNode(outerPlanState(state));
}

static const CustomExecMethods methods = {
	.CustomName = "SnowpruneAggregate",
	.BeginCustomScan = begin,
	.ExecCustomScan = execute,
	.EndCustomScan = end,
	.ReScanCustomScan = rescan,
};

static Node *
create_state(CustomScan *plan)
{
	AggregateNode *node = (AggregateNode *) newNode(sizeof(AggregateNode), T_CustomScanState);

	node->base.methods = &methods;
	return (Node *) node;
}

const CustomScanMethods sp_aggregate_plan_methods = {"SnowpruneAggregate", create_state};
