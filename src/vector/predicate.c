/* Compiling conditions into predicates, and giving their operands values. */
#include "compat.h"

#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "vector/predicate.h"

typedef struct Table
{
	Index varno;
	TupleDesc descriptor;
} Table;

static Predicate *compile(Node *node, const Table *table);

static Predicate *
make_predicate(PredicateKind kind, List *children)
{
	Predicate *predicate = palloc0(sizeof(Predicate));

	predicate->kind = kind;
	predicate->children = children;
	return predicate;
}

static Predicate *
opaque(void)
{
	return make_predicate(PREDICATE_OPAQUE, NIL);
}

static Predicate *
not_true(Predicate *predicate)
{
	return make_predicate(PREDICATE_NOT_TRUE, list_make1(predicate));
}

static Node *
strip_relabeling(Node *node)
{
	while (IsA(node, RelabelType))
		node = (Node *) ((RelabelType *) node)->arg;
	return node;
}

/* A predicate on the node, or NULL if that is not one of the table's columns. */
static Predicate *
on_column(PredicateKind kind, Node *node, const Table *table)
{
	Var *var = (Var *) strip_relabeling(node);

	if (!IsA(var, Var) || var->varno != table->varno || var->varattno <= 0)
		return NULL;

	Predicate *predicate = make_predicate(kind, NIL);
	ColumnType *type = palloc(sizeof(ColumnType));

	predicate->column = var->varattno - 1;
	predicate->type = type;
	sp_column_type_init(type, TupleDescAttr(table->descriptor, predicate->column));
	return predicate;
}

/* The casts that the parser adds to compare across types. They keep order and cannot fail. */
static bool
is_widening_cast(Oid function)
{
	switch (function)
	{
		case F_INT4_INT2:
		case F_INT8_INT2:
		case F_INT8_INT4:
		case F_NUMERIC_INT2:
		case F_NUMERIC_INT4:
		case F_NUMERIC_INT8:
		case F_FLOAT4_INT2:
		case F_FLOAT4_INT4:
		case F_FLOAT4_INT8:
		case F_FLOAT8_INT2:
		case F_FLOAT8_INT4:
		case F_FLOAT8_INT8:
		case F_FLOAT8_FLOAT4:
			return true;
		default:
			return false;
	}
}

static Predicate *
compile_comparison(Oid operator_id, Oid collation, Node *left, Node *right, const Table *table)
{
	Oid cast = InvalidOid;

	if (IsA(left, FuncExpr) && is_widening_cast(((FuncExpr *) left)->funcid))
	{
		cast = ((FuncExpr *) left)->funcid;
		left = linitial(((FuncExpr *) left)->args);
	}

	Predicate *predicate = on_column(PREDICATE_COMPARISON, left, table);

	if (predicate == NULL || !OidIsValid(operator_id) || !sp_is_operand(right))
		return opaque();

	/* A relabelling under the cast, as from oid to integer, would change the order. */
	if (OidIsValid(cast) && getBaseType(exprType(left)) != predicate->type->base_type)
		return opaque();
	predicate->comparison = sp_comparison_create(predicate->type, cast, operator_id, collation);
	if (predicate->comparison == NULL)
		return opaque();

	/* Comparing records of different types can fail. */
	if (predicate->comparison->left_type == RECORDOID &&
		getBaseType(exprType(right)) != predicate->type->base_type)
		return opaque();
	sp_operand_init(&predicate->operand, (Expr *) right);
	return predicate;
}

static bool
reads_other_table(Node *node, void *table)
{
	if (node != NULL && IsA(node, Var))
		return ((Var *) node)->varno != ((const Table *) table)->varno;
	return node != NULL && expression_tree_walker(node, reads_other_table, table);
}

static Predicate *
compile_sign(const OpExpr *call, const Table *table)
{
	Expr *left = linitial(call->args);
	Oid family = lookup_type_cache(exprType((Node *) left), TYPECACHE_BTREE_OPFAMILY)->btree_opf;
	Predicate *predicate = make_predicate(PREDICATE_SIGN, NIL);
	Oid operator_id = call->opno;

	predicate->strategy = sp_operator_strategy(&operator_id, family, &predicate->negated);
	if (predicate->strategy != InvalidStrategy && !reads_other_table((Node *) call, (void *) table))
	{
		fix_opfuncids((Node *) call->args);
		predicate->difference = sp_arithmetic_compile_difference(left, lsecond(call->args));
	}
	return predicate->difference != NULL ? predicate : opaque();
}

static Predicate *
compile_operator(const OpExpr *call, const Table *table)
{
	if (list_length(call->args) != 2)
		return opaque();

	Node *left = linitial(call->args);
	Node *right = lsecond(call->args);
	Predicate *predicate =
		contain_var_clause(left)
			? compile_comparison(call->opno, call->inputcollid, left, right, table)
			: compile_comparison(get_commutator(call->opno), call->inputcollid, right, left, table);

	return sp_predicate_is_opaque(predicate) ? compile_sign(call, table) : predicate;
}

/* IN is "= ANY" and NOT IN is "<> ALL". */
static Predicate *
compile_list(const ScalarArrayOpExpr *call, const Table *table)
{
	Predicate *predicate = compile_comparison(call->opno, call->inputcollid, linitial(call->args),
											  lsecond(call->args), table);
	Comparison *comparison = predicate->comparison;

	if (comparison == NULL || comparison->strategy != BTEqualStrategyNumber ||
		comparison->negated == call->useOr)
		return opaque();

	/* Clock changes can sort such a list differently from the column. */
	if ((comparison->left_type == TIMESTAMPTZOID) != (comparison->right_type == TIMESTAMPTZOID))
		return opaque();
	comparison->is_list = true;
	return predicate;
}

/* Against a value that is not NULL, IS DISTINCT FROM is "= is not true". */
static Predicate *
compile_distinct(const OpExpr *call, const Table *table)
{
	Predicate *equal = compile_operator(call, table);
	Expr *operand = equal->operand.expression;

	if (operand == NULL || !IsA(operand, Const) || ((Const *) operand)->constisnull)
		return opaque();
	return not_true(equal);
}

static Predicate *
compile_boolean_column(Node *column, bool value, const Table *table)
{
	return compile_comparison(BooleanEqualOperator, InvalidOid, column, makeBoolConst(value, false),
							  table);
}

/* True where the node is false. */
static Predicate *
compile_negation(Node *node, const Table *table)
{
	Node *negated = negate_clause(node);

	if (!is_notclause(negated))
		return compile(negated, table);
	node = (Node *) get_notclausearg(negated);
	if (IsA(node, DistinctExpr))
		return not_true(compile(node, table));
	return compile_boolean_column(node, false, table);
}

static Predicate *
compile_known(Node *node, const Table *table)
{
	return make_predicate(PREDICATE_OR,
						  list_make2(compile(node, table), compile_negation(node, table)));
}

static bool
has_boolean_test(Node *node, void *unused)
{
	return node != NULL &&
		   (IsA(node, BooleanTest) || expression_tree_walker(node, has_boolean_test, NULL));
}

static Predicate *
compile_boolean_test(const BooleanTest *test, const Table *table)
{
	Node *argument = (Node *) test->arg;

	switch (test->booltesttype)
	{
		case IS_TRUE:
			return compile(argument, table);
		case IS_NOT_TRUE:
			return not_true(compile(argument, table));
		case IS_FALSE:
			return compile_negation(argument, table);
		case IS_NOT_FALSE:
			return not_true(compile_negation(argument, table));
		case IS_UNKNOWN:
		case IS_NOT_UNKNOWN:
			/* The argument is compiled twice, which nesting would make exponential. */
			if (has_boolean_test(argument, NULL))
				break;
			return test->booltesttype == IS_UNKNOWN ? not_true(compile_known(argument, table))
													: compile_known(argument, table);
	}
	return opaque();
}

static Predicate *
compile_null_test(const NullTest *test, const Table *table)
{
	Predicate *predicate = on_column(PREDICATE_IS_NULL, (Node *) test->arg, table);

	if (predicate == NULL || test->argisrow)
		return opaque();
	return test->nulltesttype == IS_NULL ? predicate : not_true(predicate);
}

static Predicate *
compile_junction(const BoolExpr *junction, const Table *table)
{
	List *children = NIL;
	ListCell *cell;

	if (junction->boolop == NOT_EXPR)
		return compile_negation(linitial(junction->args), table);
	foreach(cell, junction->args)
		children = lappend(children, compile(lfirst(cell), table));
	return make_predicate(junction->boolop == AND_EXPR ? PREDICATE_AND : PREDICATE_OR, children);
}

static Predicate *
compile(Node *node, const Table *table)
{
	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	if (sp_is_operand(node))
	{
		Predicate *predicate = make_predicate(PREDICATE_OPERAND, NIL);

		sp_operand_init(&predicate->operand, (Expr *) node);
		return predicate;
	}

	switch (nodeTag(node))
	{
		case T_BoolExpr:
			return compile_junction((BoolExpr *) node, table);
		case T_OpExpr:
			return compile_operator((OpExpr *) node, table);
		case T_DistinctExpr:
			return compile_distinct((OpExpr *) node, table);
		case T_ScalarArrayOpExpr:
			return compile_list((ScalarArrayOpExpr *) node, table);
		case T_NullTest:
			return compile_null_test((NullTest *) node, table);
		case T_BooleanTest:
			return compile_boolean_test((BooleanTest *) node, table);
		default:
			return compile_boolean_column(node, true, table);
	}
}

/* Compile a condition on the table with this range table index. Its operands are left pending. */
Predicate *
sp_predicate_compile(Expr *condition, Index varno, TupleDesc descriptor)
{
	Table table = {varno, descriptor};

	return compile((Node *) condition, &table);
}

/* Evaluate the pending operands that the binding allows, into the current memory context. */
void
sp_predicate_bind(Predicate *predicate, PlanState *owner, Binding binding)
{
	Operand *operand = &predicate->operand;
	ListCell *cell;

	check_stack_depth();
	if (sp_predicate_is_pending(predicate) && sp_operand_bind(operand, owner, binding) &&
		predicate->comparison != NULL)
		sp_comparison_bind(predicate->comparison, operand->value, operand->is_null);

	predicate->runnable = !sp_predicate_is_opaque(predicate) && !sp_predicate_is_pending(predicate);
	foreach(cell, predicate->children)
	{
		sp_predicate_bind(lfirst(cell), owner, binding);
		predicate->runnable &= ((Predicate *) lfirst(cell))->runnable;
	}
}

/* While planning, replace the comparisons' operands by what they are likely to be. */
void
sp_predicate_estimate_operands(Predicate *predicate, PlannerInfo *root)
{
	Operand *operand = &predicate->operand;
	ListCell *cell;

	if (predicate->comparison != NULL && !IsA(operand->expression, Const))
		operand->expression =
			(Expr *) estimate_expression_value(root, (Node *) operand->expression);
	foreach(cell, predicate->children)
		sp_predicate_estimate_operands(lfirst(cell), root);
}

/* Forget the operands' values, before their memory goes. */
void
sp_predicate_unbind(Predicate *predicate)
{
	ListCell *cell;

	predicate->operand.ready = predicate->operand.failed = predicate->runnable = false;
	foreach(cell, predicate->children)
		sp_predicate_unbind(lfirst(cell));
}

/* Whether any node passes the test. */
bool
sp_predicate_has(const Predicate *predicate, bool (*test)(const Predicate *))
{
	ListCell *cell;

	foreach(cell, predicate->children)
		if (sp_predicate_has(lfirst(cell), test))
			return true;
	return test(predicate);
}

bool
sp_predicate_is_opaque(const Predicate *predicate)
{
	return predicate->kind == PREDICATE_OPAQUE;
}

bool
sp_predicate_is_pending(const Predicate *predicate)
{
	return predicate->operand.expression != NULL && !predicate->operand.ready;
}
