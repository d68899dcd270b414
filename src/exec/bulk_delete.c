/* Bulk deletion. Rows that another transaction has marked go on to the ordinary DELETE above. */
#include "compat.h"

#include "access/xact.h"
#include "commands/trigger.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"

#include "exec/bulk_delete.h"
#include "storage/row_locks.h"
#include "tableam/handler.h"
#include "vector/kernels.h"

static bool
watches_rows(const ResultRelInfo *table)
{
	const TriggerDesc *triggers = table->ri_TrigDesc;

	return table->ri_projectReturning != NULL ||
		   (triggers != NULL &&
			(triggers->trig_delete_before_row || triggers->trig_delete_after_row));
}

static void
consider_scan(ModifyTableState *statement, PlanState *state)
{
	ScanNode *node = sp_as_scan_node(state);
	Node *conditions = node != NULL ? (Node *) ((CustomScan *) state->plan)->custom_exprs : NULL;

	/* A volatile function, perhaps in a subquery, would see which rows are gone already. */
	if (node == NULL || contain_volatile_functions(conditions) || contain_subplans(conditions))
		return;
	for (int index = 0; index < statement->mt_nrels; index++)
	{
		const ResultRelInfo *table = &statement->resultRelInfo[index];

		if (table->ri_RangeTableIndex == ((Scan *) state->plan)->scanrelid && !watches_rows(table))
			node->deletes_for = statement;
	}
}

/* SERIALIZABLE and a foreign key's cross-check both need to look at each row. */
void
sp_consider_bulk_delete(ModifyTableState *statement)
{
	PlanState *input = outerPlanState(statement);

	if (statement->operation != CMD_DELETE || statement->mt_transition_capture != NULL ||
		statement->ps.state->es_crosscheck_snapshot != InvalidSnapshot ||
		IsolationIsSerializable() || !sp_enable_vectorization)
		return;
	if (!IsA(input, AppendState))
		consider_scan(statement, input);
	else
		for (int index = 0; index < ((AppendState *) input)->as_nplans; index++)
			consider_scan(statement, ((AppendState *) input)->appendplans[index]);
}

/* Returns how many of the listed rows were deleted; they are the first ones. */
static int
delete_rows(Relation relation, CommandId command, const int64 *numbers, const uint16 *rows,
			int count)
{
	int done = 0;

	while (done < count)
	{
		RowNumber first = numbers[rows[done]];
		uint64 bits = 0;

		/* Staged rows can be out of order, and a word's bits must be in the order of its rows. */
		for (int next = done; next < count && numbers[rows[next]] / 64 == first / 64 &&
							  sp_row_bit(numbers[rows[next]]) > bits;
			 next++)
			bits |= sp_row_bit(numbers[rows[next]]);

		uint64 deleted = sp_delete_unmarked(relation, first, bits, command);

		done += __builtin_popcountll(deleted);
		if (deleted != bits)
			break;
	}
	return done;
}

/* Filter the current batch to the end, delete what can be, and leave the rest selected. */
void
sp_bulk_delete(ScanNode *node)
{
	PlanState *state = &node->base.ss.ps;
	Relation relation = node->base.ss.ss_currentRelation;
	Batch *batch = &node->scan->batch;
	uint16 rows[VECTOR_ROWS];

	node->counters.values[COUNTER_REMOVED_ROWS] +=
		sp_filter_remaining_rows(node->filter, batch, &batch->selection);

	int count = sp_mask_rows(&batch->selection, rows);

	if (count == 0)
		return;
	sp_refuse_if_published(relation, CMD_DELETE);
	sp_note_writer(relation);
	count = delete_rows(relation, state->state->es_output_cid,
						sp_reader_row_numbers(&node->scan->reader, node->scan->vector_number), rows,
						count);
	for (int index = 0; index < count; index++)
	{
		sp_bit_clear(batch->selection.words, rows[index]);
		pgstat_count_heap_delete(relation);
	}
	if (node->deletes_for->canSetTag)
		state->state->es_processed += count;
	if (state->instrument != NULL)
		InstrUpdateTupleCount(state->instrument, count);
}
