/*
 * Adjusting plan nodes around snowprune tables. Planning a scan of one loads the library, so this
 * hook is never missed for such a plan.
 */
#include "compat.h"

#include "nodes/nodeFuncs.h"

#include "exec/bulk_delete.h"
#include "exec/plan_tuning.h"
#include "tableam/handler.h"

static ExecutorStart_hook_type next_hook;

static bool
tune(PlanState *state, void *unused)
{
	if (IsA(state, ModifyTableState))
		sp_consider_bulk_delete((ModifyTableState *) state);
#if PG_VERSION_NUM < 180000
	/* It would prefetch the blocks of TIDs from the file, and fail on those past its last segment. */
	if (IsA(state, BitmapHeapScanState) &&
		sp_is_snowprune_table(((ScanState *) state)->ss_currentRelation))
		((BitmapHeapScanState *) state)->prefetch_maximum = 0;
#endif
	return planstate_tree_walker(state, tune, NULL);
}

static bool
opens_snowprune_table(const EState *estate)
{
	for (Index index = 0; index < estate->es_range_table_size; index++)
		if (estate->es_relations[index] != NULL &&
			sp_is_snowprune_table(estate->es_relations[index]))
			return true;
	return false;
}

static void
executor_start(QueryDesc *query, int flags)
{
	next_hook(query, flags);
	if (opens_snowprune_table(query->estate))
		tune(query->planstate, NULL);
}

void
sp_plan_tuning_init(void)
{
	next_hook = ExecutorStart_hook != NULL ? ExecutorStart_hook : standard_ExecutorStart;
	ExecutorStart_hook = executor_start;
}
