/* SnowpruneAggregate, for ungrouped aggregates straight over one snowprune table. */
#include "compat.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/planner.h"
#include "optimizer/tlist.h"

#include "exec/accumulator.h"
#include "exec/aggregate_node.h"
#include "planner/paths.h"
#include "vector/arithmetic.h"

static create_upper_paths_hook_type next_hook;

static bool
collect_parameters(Node *node, void *parameters)
{
	if (node != NULL && IsA(node, Param))
		*(List **) parameters = lappend(*(List **) parameters, node);
	return node != NULL && expression_tree_walker(node, collect_parameters, parameters);
}

/* The path's custom_private holds the aggregates and the HAVING clause. */
static Plan *
plan_aggregate(PlannerInfo *root, RelOptInfo *grouped, CustomPath *path, List *targets,
			   List *conditions, List *children)
{
	CustomScan *plan = makeNode(CustomScan);
	List *aggregates = linitial(path->custom_private);

	plan->methods = &sp_aggregate_plan_methods;
	plan->flags = path->flags;
	plan->scan.plan.targetlist = targets;
	plan->scan.plan.qual = lsecond(path->custom_private);
	plan->custom_scan_tlist = add_to_flat_tlist(NIL, aggregates);
	outerPlan(plan) = linitial(children);

	/* The server looks for parameters here, to know when to rescan, but not in that list. */
	collect_parameters((Node *) aggregates, &plan->custom_exprs);
	return &plan->scan.plan;
}

static const CustomPathMethods methods = {.CustomName = "SnowpruneAggregate",
										  .PlanCustomPath = plan_aggregate};

/* Aggregates are computed one after the other, which a volatile function would notice. */
static bool
is_supported(Node *node)
{
	const Aggref *aggregate = (Aggref *) node;
	bool is_average;

	return IsA(node, Aggref) && aggregate->aggdistinct == NIL && aggregate->aggorder == NIL &&
		   sp_accumulator_kind(aggregate, &is_average) != ACCUMULATE_UNSUPPORTED &&
		   !contain_subplans(node) && !contain_volatile_functions(node);
}

static Cost
cost_per_row(PlannerInfo *root, const Aggref *aggregate)
{
	Cost cost = cpu_operator_cost * KERNEL_COST_SHARE;
	QualCost evaluation;

	if (aggregate->aggstar ||
		sp_arithmetic_compile(linitial_node(TargetEntry, aggregate->args)->expr) != NULL)
		return cost;
	cost_qual_eval_node(&evaluation, (Node *) aggregate->args, root);
	return cpu_operator_cost + evaluation.per_tuple;
}

static void
add_aggregate_path(PlannerInfo *root, ScanPath *scan, RelOptInfo *grouped, List *having)
{
	List *aggregates = pull_var_clause((Node *) list_concat_copy(grouped->reltarget->exprs, having),
									   PVC_INCLUDE_AGGREGATES | PVC_INCLUDE_PLACEHOLDERS);
	Path *input = &scan->base.path;
	PathTarget *columns = create_empty_pathtarget();
	Cost per_row = 0;
	ListCell *cell;

	foreach(cell, aggregates)
	{
		if (!is_supported(lfirst(cell)))
			return;
		per_row += cost_per_row(root, lfirst(cell));
	}
	add_new_columns_to_pathtarget(
		columns,
		pull_var_clause((Node *) aggregates, PVC_RECURSE_AGGREGATES | PVC_INCLUDE_PLACEHOLDERS));
	foreach(cell, columns->exprs)
		if (!IsA(lfirst(cell), Var))
			return;
	input->pathtarget = set_pathtarget_cost_width(root, columns);
	input->total_cost -= scan->row_forming_cost;

	CustomPath *custom = makeNode(CustomPath);
	Path *path = &custom->path;

	path->pathtype = T_CustomScan;
	path->parent = grouped;
	path->pathtarget = grouped->reltarget;
	path->parallel_safe = grouped->consider_parallel && input->parallel_safe;
	path->rows = 1;
	path->startup_cost = input->total_cost + per_row * input->rows + path->pathtarget->cost.startup;
	path->total_cost = path->startup_cost + path->pathtarget->cost.per_tuple;
#if PG_VERSION_NUM >= 180000
	path->disabled_nodes = input->disabled_nodes;
#endif
	custom->flags = CUSTOMPATH_SUPPORT_PROJECTION;
	custom->methods = &methods;
	custom->custom_paths = list_make1(input);
	custom->custom_private = list_make2(aggregates, having);
	add_path(grouped, path);
}

static void
create_upper_paths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input,
				   RelOptInfo *output, void *extra)
{
	const Query *query = root->parse;

	/* A condition that mentions no row would put a node of its own between the two. */
	if (stage == UPPERREL_GROUP_AGG && sp_enable_vectorization && query->hasAggs &&
		query->groupClause == NIL && query->groupingSets == NIL && !root->hasPseudoConstantQuals &&
		input->reloptkind == RELOPT_BASEREL)
	{
		ScanPath *scan = sp_scan_path_of(root, input);

		if (scan != NULL && scan->base.path.param_info == NULL)
			add_aggregate_path(root, scan, output,
							   (List *) ((GroupPathExtraData *) extra)->havingQual);
	}
	if (next_hook != NULL)
		next_hook(root, stage, input, output, extra);
}

void
sp_aggregate_paths_init(void)
{
	RegisterCustomScanMethods(&sp_aggregate_plan_methods);
	next_hook = create_upper_paths_hook;
	create_upper_paths_hook = create_upper_paths;
}
