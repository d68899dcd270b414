/* Estimating how much of a table a scan will read. */
#include "compat.h"

#include "access/xact.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"
#include "utils/memutils.h"

#include "planner/estimate.h"
#include "prune/pruner.h"

/* Planning stays quick on any table: past this many, a group that may match counts whole. */
#define MAX_GROUPS_OPENED 32

typedef struct Survey
{
	Predicate conjunction;
	int groups_opened;
	ScanEstimate *estimate;
} Survey;

/*
 * Flag the conditions, which are in order of execution, that zones and kernels may apply early. As
 * for an index, one that could leak waits for row security. And a volatile one must see the rows
 * that it would on heap, so nothing overtakes it.
 */
List *
sp_conditions_may_run_ahead(List *conditions, RelOptInfo *table)
{
	bool is_after_volatile = false;
	List *flags = NIL;
	ListCell *cell;

	foreach(cell, conditions)
	{
		RestrictInfo *condition = lfirst(cell);

		is_after_volatile |= contain_volatile_functions((Node *) condition);
		flags = lappend_int(flags, !is_after_volatile &&
									   restriction_is_securely_promotable(condition, table));
	}
	return flags;
}

static bool
count_or_open(DirectoryCursor *cursor, const DirectoryEntry *entry, void *argument)
{
	Survey *survey = argument;
	Share share = sp_prune(&survey->conjunction, sp_zones_at_cursor(cursor));

	if (share == SHARE_SOME && entry->level > 0 && survey->groups_opened++ < MAX_GROUPS_OPENED)
		return true;
	if (share != SHARE_NONE)
	{
		survey->estimate->rows += (double) entry->row_count;
		survey->estimate->staged_rows += sp_entry_is_staging(entry) ? (double) entry->row_count : 0;
		survey->estimate->partitions += sp_entry_partition_count(entry);
	}
	return false;
}

/* The server folds stable functions in the same way to estimate selectivity. */
static void
add_condition(Survey *survey, PlannerInfo *root, RelOptInfo *table, Relation relation,
			  RestrictInfo *condition)
{
	ScanEstimate *estimate = survey->estimate;
	Predicate *predicate =
		sp_predicate_compile(condition->clause, table->relid, RelationGetDescr(relation));
	bool has_kernels =
		sp_enable_vectorization && !sp_predicate_has(predicate, sp_predicate_is_opaque);

	if (has_kernels)
		estimate->kernel_conditions = lappend(estimate->kernel_conditions, condition);
	else
		estimate->row_conditions = lappend(estimate->row_conditions, condition);
	if (!sp_enable_pruning)
		return;
	sp_predicate_estimate_operands(predicate, root);
	survey->conjunction.children = lappend(survey->conjunction.children, predicate);
}

ScanEstimate
sp_estimate_scan(PlannerInfo *root, RelOptInfo *table, Relation relation)
{
	ScanEstimate estimate = {0};
	Survey survey = {.conjunction = {.kind = PREDICATE_AND}, .estimate = &estimate};
	ListCell *cell;

	foreach(cell, table->baserestrictinfo)
	{
		RestrictInfo *condition = lfirst(cell);

		if (condition->pseudoconstant)
			continue;
		if (restriction_is_securely_promotable(condition, table))
			add_condition(&survey, root, table, relation, condition);
		else
			estimate.row_conditions = lappend(estimate.row_conditions, condition);
	}

	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "snowprune estimate", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	DirectoryCursor cursor;
	Metapage meta;
	Layout layout;

	sp_metapage_read(relation, &meta);
	estimate.stored_rows = (double) sp_metapage_row_count(&meta);
	sp_layout_init(&layout, relation, RelationGetDescr(relation));
	sp_cursor_init(&cursor, &layout, &meta);
	sp_predicate_bind(&survey.conjunction, NULL, BIND_BEFORE_START);
	sp_cursor_next(&cursor, count_or_open, &survey);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(memory);

	/* The rows that a new table is expected to get will be staged. */
	double expected = Max(table->tuples - estimate.stored_rows, 0);

	estimate.sealed_share = (estimate.stored_rows - (double) meta.staging.row_count) /
							Max(estimate.stored_rows + expected, 1);
	estimate.stored_rows += expected;
	estimate.rows += expected;
	estimate.staged_rows += expected;

	/* A scan locks the whole table however much it prunes, so an index is to win as on heap. */
	if (IsolationIsSerializable() && table->indexlist != NIL)
		estimate.staged_rows = estimate.stored_rows;
	return estimate;
}
