/* Applying conditions, each at the earliest stage that can decide it. */
#include "compat.h"

#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/memutils.h"

#include "exec/filter.h"

static Index
scanned_varno(const Filter *filter)
{
	return ((Scan *) filter->owner->ps.plan)->scanrelid;
}

static TupleDesc
scanned_descriptor(const Filter *filter)
{
	return RelationGetDescr(filter->owner->ss_currentRelation);
}

static void
prepare_evaluator(Filter *filter, Condition *condition)
{
	MemoryContext caller = MemoryContextSwitchTo(filter->owner->ps.state->es_query_cxt);
	Node *clause = (Node *) condition->clause;

	condition->state = ExecInitQual(list_make1(clause), &filter->owner->ps);
	sp_column_set_init(&condition->columns, clause, scanned_varno(filter),
					   scanned_descriptor(filter));
	condition->can_remember = filter->vectorizes && condition->columns.count == 1 &&
							  !condition->columns.has_tid && !contain_subplans(clause) &&
							  !contain_volatile_functions(clause);
	MemoryContextSwitchTo(caller);
}

static bool
has_kernels(const Filter *filter, const Condition *condition)
{
	return filter->vectorizes && condition->predicate != NULL &&
		   !sp_predicate_has(condition->predicate, sp_predicate_is_opaque);
}

/* may_run_ahead has an integer for each clause; NIL allows it for all. */
Filter *
sp_filter_create(ScanState *owner, List *clauses, List *may_run_ahead)
{
	Filter *filter = palloc(sizeof(Filter));
	int count = list_length(clauses);

	*filter = (Filter){
		.owner = owner,
		.prunes = sp_enable_pruning,
		.vectorizes = sp_enable_vectorization,
		.count = count,
		.conditions = palloc0(count * sizeof(Condition)),
		.operands =
			AllocSetContextCreate(CurrentMemoryContext, "snowprune operands", ALLOCSET_SMALL_SIZES),
		.has_pending = true,
		.remaining = palloc(count * sizeof(Condition *)),
	};
	for (int index = 0; index < count; index++)
	{
		Condition *condition = &filter->conditions[index];

		condition->clause = list_nth(clauses, index);
		condition->share = SHARE_SOME;
		if ((filter->prunes || filter->vectorizes) &&
			(may_run_ahead == NIL || list_nth_int(may_run_ahead, index)))
			condition->predicate = sp_predicate_compile(condition->clause, scanned_varno(filter),
														scanned_descriptor(filter));

		/* Subplans have to join the plan before it starts. */
		if (!has_kernels(filter, condition))
			prepare_evaluator(filter, condition);
	}
	return filter;
}

static void
bind_condition(Filter *filter, Condition *condition, Binding binding)
{
	MemoryContext caller = MemoryContextSwitchTo(filter->operands);

	sp_predicate_bind(condition->predicate, &filter->owner->ps, binding);
	MemoryContextSwitchTo(caller);
}

void
sp_filter_bind(Filter *filter, Binding binding)
{
	bool has_pending = false;

	for (int index = 0; index < filter->count && filter->has_pending; index++)
	{
		Condition *condition = &filter->conditions[index];

		if (condition->predicate == NULL)
			continue;
		bind_condition(filter, condition, binding);
		has_pending |= sp_predicate_has(condition->predicate, sp_predicate_is_pending);
	}
	filter->has_pending = has_pending;
}

/* Evaluating the condition for any row evaluates its operand, unless AND or OR could skip that. */
static void
note_reached(Filter *filter, Condition *condition)
{
	if (condition->predicate != NULL && sp_predicate_is_pending(condition->predicate))
		bind_condition(filter, condition, BIND_REACHED);
}

static bool
reads_executor_parameter(const Predicate *predicate)
{
	return predicate->operand.executor_parameters != NIL;
}

/* Forget whatever may depend on the executor's parameters. */
void
sp_filter_rescan(Filter *filter)
{
	Condition *end = filter->conditions + filter->count;
	bool may_change = false;

	for (Condition *condition = filter->conditions; condition < end; condition++)
	{
		condition->memo.serial = 0;
		may_change |= condition->predicate != NULL &&
					  sp_predicate_has(condition->predicate, reads_executor_parameter);
	}
	if (!may_change)
		return;
	for (Condition *condition = filter->conditions; condition < end; condition++)
		if (condition->predicate != NULL)
			sp_predicate_unbind(condition->predicate);
	MemoryContextReset(filter->operands);
	filter->has_pending = true;
}

static Share
judge_condition(const Filter *filter, const Condition *condition, ZoneSource zones)
{
	return filter->prunes && condition->predicate != NULL ? sp_prune(condition->predicate, zones)
														  : SHARE_SOME;
}

Share
sp_filter_judge(Filter *filter, ZoneSource zones)
{
	Share share = SHARE_ALL;

	for (int index = 0; index < filter->count && share != SHARE_NONE; index++)
	{
		Share own = judge_condition(filter, &filter->conditions[index], zones);

		share = Min(share, own);
	}
	return share;
}

/* Conditions that all the partition's rows pass are then skipped. */
Share
sp_filter_enter_partition(Filter *filter, ZoneSource zones, bool surely_has_row)
{
	Share share = SHARE_ALL;

	for (int index = 0; index < filter->count && share != SHARE_NONE; index++)
	{
		Condition *condition = &filter->conditions[index];

		if (share == SHARE_ALL && surely_has_row)
			note_reached(filter, condition);
		condition->share = judge_condition(filter, condition, zones);
		share = Min(share, condition->share);
	}
	return share;
}

static bool
runs_on_batches(const Filter *filter, const Condition *condition)
{
	return filter->vectorizes && condition->predicate != NULL && condition->predicate->runnable;
}

/* List the conditions that a vector's zones, if given, leave open. False if they rule it out. */
bool
sp_filter_enter_vector(Filter *filter, const ZoneSource *zones)
{
	filter->remaining_count = 0;
	for (int index = 0; index < filter->count; index++)
	{
		Condition *condition = &filter->conditions[index];
		Share share = condition->share;

		if (share == SHARE_SOME && zones != NULL)
			share = judge_condition(filter, condition, *zones);
		if (share == SHARE_NONE)
			return false;
		if (share == SHARE_SOME)
			filter->remaining[filter->remaining_count++] = condition;
	}
	return true;
}

/* Apply those of them that have kernels. */
void
sp_filter_batch(Filter *filter, Batch *batch, RowMask *rows)
{
	int undecided = filter->remaining_count;

	filter->remaining_count = 0;
	for (int index = 0; index < undecided; index++)
	{
		Condition *condition = filter->remaining[index];

		if (!runs_on_batches(filter, condition) ||
			!sp_predicate_select(condition->predicate, batch, rows))
			filter->remaining[filter->remaining_count++] = condition;
	}
}

/* Where the row's answer is kept, if it has a dictionary code. */
static uint8 *
remembered_answer(Filter *filter, Condition *condition, Batch *batch, int row)
{
	if (condition->columns.batch_serial != batch->serial)
		sp_column_set_load(&condition->columns, batch);

	const Vector *vector = condition->columns.vectors[0];

	if (vector->kind != VECTOR_VALUE_CODES || !sp_bit_test(vector->present.words, row))
		return NULL;
	return sp_memo_results(&condition->memo, vector->dictionary,
						   filter->owner->ps.state->es_query_cxt) +
		   vector->keys[row];
}

static bool
evaluate(Filter *filter, Condition *condition, Batch *batch, int row)
{
	ExprContext *context = filter->owner->ps.ps_ExprContext;

	if (unlikely(condition->state == NULL))
		prepare_evaluator(filter, condition);

	uint8 *answer =
		condition->can_remember ? remembered_answer(filter, condition, batch, row) : NULL;

	if (answer != NULL && *answer != MEMO_UNKNOWN)
		return *answer == MEMO_TRUE;

	MemoryContext caller = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);

	context->ecxt_scantuple = filter->owner->ss_ScanTupleSlot;
	sp_column_set_store(&condition->columns, batch, row, context->ecxt_scantuple);
	MemoryContextSwitchTo(caller);

	bool passes = ExecQualAndReset(condition->state, context);

	if (answer != NULL)
		*answer = passes ? MEMO_TRUE : MEMO_FALSE;
	if (filter->has_pending)
		note_reached(filter, condition);
	return passes;
}

/* Whether a row passes the remaining conditions. The owner's scan slot must count as filled. */
bool
sp_filter_row(Filter *filter, Batch *batch, int row)
{
	CHECK_FOR_INTERRUPTS();
	for (int index = 0; index < filter->remaining_count; index++)
		if (!evaluate(filter, filter->remaining[index], batch, row))
			return false;
	return true;
}

/* For a caller that is certain to want every row. Returns how many it cleared. */
int
sp_filter_remaining_rows(Filter *filter, Batch *batch, RowMask *rows)
{
	uint16 listed[VECTOR_ROWS];
	int count = filter->remaining_count > 0 ? sp_mask_rows(rows, listed) : 0;
	int cleared = 0;

	for (int index = 0; index < count; index++)
		if (!sp_filter_row(filter, batch, listed[index]))
		{
			sp_bit_clear(rows->words, listed[index]);
			cleared++;
		}
	filter->remaining_count = 0;
	return cleared;
}

/* Evaluate every condition on a row from elsewhere. */
bool
sp_filter_test_slot(Filter *filter, TupleTableSlot *slot)
{
	ExprContext *context = filter->owner->ps.ps_ExprContext;

	context->ecxt_scantuple = slot;
	for (int index = 0; index < filter->count; index++)
	{
		Condition *condition = &filter->conditions[index];

		if (condition->state == NULL)
			prepare_evaluator(filter, condition);
		if (!ExecQual(condition->state, context))
			return false;
	}
	return true;
}

/* The clauses that have kernels, or the others. */
List *
sp_filter_clauses(const Filter *filter, bool vectorized)
{
	List *clauses = NIL;

	for (int index = 0; index < filter->count; index++)
		if (has_kernels(filter, &filter->conditions[index]) == vectorized)
			clauses = lappend(clauses, filter->conditions[index].clause);
	return clauses;
}
