/* Evaluating row-independent expressions ahead of the rows, without adding errors. */
#include "compat.h"

#include "access/xact.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/datum.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "attempt.h"
#include "vector/operand.h"

bool
sp_is_operand(Node *expression)
{
	return IsA(expression, Const) ||
		   (!contain_var_clause(expression) && !contain_subplans(expression) &&
			!contain_volatile_functions(expression));
}

static bool
cannot_fail(Node *node)
{
	if (IsA(node, ArrayExpr))
		return !((ArrayExpr *) node)->multidims;
	if (IsA(node, FuncExpr))
		return ((FuncExpr *) node)->funcid == F_NOW;
	return IsA(node, Const) || IsA(node, Param) || IsA(node, RelabelType) || IsA(node, List) ||
		   IsA(node, NullTest) || IsA(node, BoolExpr) || IsA(node, SQLValueFunction);
}

static bool
inspect(Node *node, void *argument)
{
	Operand *operand = argument;

	if (node == NULL)
		return false;
	operand->can_fail |= !cannot_fail(node);
	if (IsA(node, Param) && ((Param *) node)->paramkind == PARAM_EXEC)
		operand->executor_parameters =
			lappend_int(operand->executor_parameters, ((Param *) node)->paramid);
	else if (IsA(node, Param))
		operand->has_client_parameters = true;
	return expression_tree_walker(node, inspect, operand);
}

void
sp_operand_init(Operand *operand, Expr *expression)
{
	/* Operators made by negating others do not name their function yet. */
	fix_opfuncids((Node *) expression);
	*operand = (Operand){.expression = expression};
	inspect((Node *) expression, operand);
}

/* A subquery that has not run yet could fail, and may be costly. */
static bool
parameters_are_set(const Operand *operand, const EState *estate, Binding binding)
{
	ListCell *cell;

	if (operand->has_client_parameters && estate->es_param_list_info == NULL)
		return false;
	foreach(cell, operand->executor_parameters)
		if (binding == BIND_BEFORE_START ||
			estate->es_param_exec_vals[lfirst_int(cell)].execPlan != NULL)
			return false;
	return true;
}

static void
evaluate(void *argument)
{
	Operand *operand = argument;
	ExprContext *context = operand->state->parent->ps_ExprContext;
	Datum value = ExecEvalExprSwitchContext(operand->state, context, &operand->is_null);
	int16 length;
	bool by_value;

	get_typlenbyval(exprType((Node *) operand->expression), &length, &by_value);
	if (!operand->is_null)
		operand->value = datumCopy(value, by_value, length);
	operand->ready = true;
}

/* Errors about the data or the query come again if a row gets there; others end the query now. */
static bool
error_would_recur(int code)
{
	int category = ERRCODE_TO_CATEGORY(code);

	return category != ERRCODE_OPERATOR_INTERVENTION && category != ERRCODE_TRANSACTION_ROLLBACK &&
		   category != ERRCODE_INSUFFICIENT_RESOURCES && code != ERRCODE_LOCK_NOT_AVAILABLE;
}

static void
evaluate_guarded(Operand *operand)
{
	ErrorData *error = sp_attempt(evaluate, operand);

	if (error == NULL)
		return;
	if (!error_would_recur(error->sqlerrcode))
		ReThrowError(error);
	operand->failed = true;
	operand->state = NULL;
}

/*
 * Evaluate a pending operand into the current memory context, if that is safe; return whether it
 * is ready. Without an owner, as while planning, only constants become ready.
 */
bool
sp_operand_bind(Operand *operand, PlanState *owner, Binding binding)
{
	bool guarded = binding != BIND_REACHED && operand->can_fail;

	if (IsA(operand->expression, Const))
	{
		operand->value = ((Const *) operand->expression)->constvalue;
		operand->is_null = ((Const *) operand->expression)->constisnull;
		return operand->ready = true;
	}
	if (owner == NULL || operand->failed || (guarded && IsInParallelMode()) ||
		(binding != BIND_REACHED && !parameters_are_set(operand, owner->state, binding)))
		return false;

	if (operand->state == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(owner->state->es_query_cxt);

		operand->state = ExecInitExpr(operand->expression, owner);
		MemoryContextSwitchTo(caller);
	}
	if (guarded)
		evaluate_guarded(operand);
	else
		evaluate(operand);
	return operand->ready;
}
