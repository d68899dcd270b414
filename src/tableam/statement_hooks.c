/*
 * Flushing write buffers at the end of a statement, which the server does not tell an access
 * method about. A connection's first statement can miss these hooks; its rows are then flushed by
 * the next scan or the commit.
 */
#include "compat.h"

#include "access/xact.h"
#include "tcop/utility.h"

#include "storage/write_buffer.h"
#include "tableam/handler.h"

static ExecutorStart_hook_type next_executor_start;
static ExecutorEnd_hook_type next_executor_end;
static ProcessUtility_hook_type next_process_utility;

static bool
inserts_one_row(const PlannedStmt *statement)
{
	const Plan *source = outerPlan(statement->planTree);

	return statement->commandType == CMD_INSERT && !statement->hasModifyingCTE && source != NULL &&
		   IsA(source, Result) && outerPlan(source) == NULL;
}

/* A function in a worker may read any table. */
static void
executor_start(QueryDesc *query, int flags)
{
	if (query->plannedstmt->parallelModeNeeded)
		sp_flush_all();
	next_executor_start(query, flags);
	if (inserts_one_row(query->plannedstmt))
		sp_expect_single_row(query->estate->es_output_cid);
}

/* Earlier commands may still be running around this one. */
static void
executor_end(QueryDesc *query)
{
	if (query->operation != CMD_SELECT || query->plannedstmt->hasModifyingCTE)
		sp_flush_commands_from(query->estate->es_output_cid);
	next_executor_end(query);
}

static void
process_utility(PlannedStmt *statement, const char *text, bool read_only,
				ProcessUtilityContext context, ParamListInfo parameters,
				QueryEnvironment *environment, DestReceiver *destination,
				QueryCompletion *completion)
{
	bool is_copy = IsA(statement->utilityStmt, CopyStmt);
	CommandId command = GetCurrentCommandId(false);

	/* A flush can seal, which must not read old rows by a column's new type. */
	if (IsA(statement->utilityStmt, AlterTableStmt))
		sp_flush_all();
	next_process_utility(statement, text, read_only, context, parameters, environment, destination,
						 completion);
	if (is_copy)
		sp_flush_commands_from(command);
}

void
sp_statement_hooks_init(void)
{
	next_executor_start = ExecutorStart_hook != NULL ? ExecutorStart_hook : standard_ExecutorStart;
	next_executor_end = ExecutorEnd_hook != NULL ? ExecutorEnd_hook : standard_ExecutorEnd;
	next_process_utility =
		ProcessUtility_hook != NULL ? ProcessUtility_hook : standard_ProcessUtility;
	ExecutorStart_hook = executor_start;
	ExecutorEnd_hook = executor_end;
	ProcessUtility_hook = process_utility;
}
