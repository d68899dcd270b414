/* Parsing keys and predicates with the server's parser, as expressions and nothing more. */
#include "compat.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_clause.h"
#include "parser/parse_collate.h"
#include "parser/parse_expr.h"
#include "parser/parse_oper.h"
#include "parser/parse_relation.h"
#include "parser/parser.h"
#include "utils/ruleutils.h"

#include "cluster/key.h"

/* Positions in errors refer to the argument, not to the statement that passed it. */
static void
point_at_argument(void *text)
{
	int position = geterrposition();

	if (position > 0)
	{
		errposition(0);
		internalerrposition(position);
		internalerrquery(text);
	}
}

/* This mode of the parser takes all that may follow SELECT, so the rest has to be refused. */
static List *
parse_list(const char *text, const char *what)
{
	RawStmt *statement = linitial(raw_parser(text, RAW_PARSE_PLPGSQL_EXPR));
	SelectStmt *select = castNode(SelectStmt, statement->stmt);
	SelectStmt bare = {.type = T_SelectStmt, .targetList = select->targetList};
	bool is_plain = select->targetList != NIL && equal(select, &bare);
	List *expressions = NIL;
	ListCell *cell;

	foreach(cell, select->targetList)
	{
		is_plain &= lfirst_node(ResTarget, cell)->name == NULL;
		expressions = lappend(expressions, lfirst_node(ResTarget, cell)->val);
	}
	if (!is_plain)
		ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR), errmsg("invalid %s \"%s\"", what, text),
				errhint("Give columns or expressions only, without aliases or clauses."));
	return expressions;
}

static List *
parse(Relation relation, const char *text, bool is_key)
{
	ErrorContextCallback callback = {error_context_stack, point_at_argument, (void *) text};
	ParseState *state = make_parsestate(NULL);
	List *expressions = NIL;
	ListCell *cell;

	error_context_stack = &callback;
	state->p_sourcetext = text;
	addNSItemToQuery(
		state, addRangeTableEntryForRelation(state, relation, AccessShareLock, NULL, false, true),
		false, true, true);

	List *items = parse_list(text, is_key ? "key" : "predicate");

	if (is_key && list_length(items) == 1 && IsA(linitial(items), RowExpr))
		items = ((RowExpr *) linitial(items))->args;
	foreach(cell, items)
	{
		Node *expression = is_key ? transformExpr(state, lfirst(cell), EXPR_KIND_INDEX_EXPRESSION)
								  : transformWhereClause(state, lfirst(cell),
														 EXPR_KIND_INDEX_PREDICATE, "predicate");

		assign_expr_collations(state, expression);
		expressions = lappend(expressions, expression);
	}
	error_context_stack = callback.previous;
	free_parsestate(state);
	return expressions;
}

/* A list of columns or expressions, with or without parentheses around it. */
ClusterKey *
sp_parse_key(Relation relation, const char *text)
{
	ClusterKey *key = palloc(sizeof(ClusterKey));
	ListCell *cell;

	key->expressions = parse(relation, text, true);
	key->orders = palloc0(list_length(key->expressions) * sizeof(SortSupportData));
	if (key->expressions == NIL)
		ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR), errmsg("the key is empty"));
	foreach(cell, key->expressions)
	{
		SortSupport order = &key->orders[foreach_current_index(cell)];
		Oid less_than;

		if (!contain_var_clause(lfirst(cell)))
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("each part of key \"%s\" must use a column", text),
					errhint("Quote column names with double quotes, not single ones."));
		get_sort_group_operators(exprType(lfirst(cell)), true, false, false, &less_than, NULL, NULL,
								 NULL);
		order->ssup_cxt = CurrentMemoryContext;
		order->ssup_collation = exprCollation(lfirst(cell));
		PrepareSortSupportFromOrderingOp(less_than, order);
	}
	return key;
}

Expr *
sp_parse_predicate(Relation relation, const char *text)
{
	List *expressions = parse(relation, text, false);

	if (list_length(expressions) != 1)
		ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR), errmsg("invalid predicate \"%s\"", text),
				errhint("Join conditions with AND or OR."));
	return linitial(expressions);
}

char *
sp_describe_key(Relation relation, const ClusterKey *key)
{
	List *context =
		deparse_context_for(RelationGetRelationName(relation), RelationGetRelid(relation));

	return psprintf("LINEAR(%s)",
					deparse_expression((Node *) key->expressions, context, false, false));
}

int
sp_compare_keys(const ClusterKey *key, const NullableDatum *left, const NullableDatum *right)
{
	int order = 0;

	for (int part = 0; part < list_length(key->expressions) && order == 0; part++)
		order = ApplySortComparator(left[part].value, left[part].isnull, right[part].value,
									right[part].isnull, &key->orders[part]);
	return order;
}
