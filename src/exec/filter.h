/*
 * A list of conditions on a table's rows, applied in stages: to zones, by kernels to batches, and
 * by the server's evaluator to the rows that are left.
 *
 * Only the last stage can raise an error. It keeps the conditions' order and runs when a row is
 * asked for, so it meets no row that a heap scan would not.
 */
#ifndef SNOWPRUNE_EXEC_FILTER_H
#define SNOWPRUNE_EXEC_FILTER_H

#include "exec/columns.h"
#include "prune/pruner.h"

typedef struct Condition
{
	Expr *clause;
	Predicate *predicate; /* NULL where it must not run ahead of the others */
	Share share;		  /* of the current partition */

	/* For the evaluator. */
	ExprState *state;
	ColumnSet columns;
	bool can_remember; /* the answer depends on one column's value alone */
	Memo memo;
} Condition;

typedef struct Filter
{
	ScanState *owner;
	bool prunes;
	bool vectorizes;
	int count;
	Condition *conditions;

	MemoryContext operands;
	bool has_pending;

	/* The conditions that the rows of the current batch have yet to pass. */
	int remaining_count;
	Condition **remaining;
} Filter;

extern Filter *sp_filter_create(ScanState *owner, List *clauses, List *may_run_ahead);
extern void sp_filter_bind(Filter *filter, Binding binding);
extern void sp_filter_rescan(Filter *filter);

extern Share sp_filter_judge(Filter *filter, ZoneSource zones);
extern Share sp_filter_enter_partition(Filter *filter, ZoneSource zones, bool surely_has_row);
extern bool sp_filter_enter_vector(Filter *filter, const ZoneSource *zones);
extern void sp_filter_batch(Filter *filter, Batch *batch, RowMask *rows);
extern bool sp_filter_row(Filter *filter, Batch *batch, int row);
extern int sp_filter_remaining_rows(Filter *filter, Batch *batch, RowMask *rows);
extern bool sp_filter_test_slot(Filter *filter, TupleTableSlot *slot);
extern List *sp_filter_clauses(const Filter *filter, bool vectorized);

#endif
