/* SnowpruneScan takes the place of a snowprune table's sequential scan. */
#include "compat.h"

#include <math.h>

#include "access/table.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "parser/parsetree.h"
#include "utils/spccache.h"

#include "exec/scan_node.h"
#include "planner/estimate.h"
#include "planner/paths.h"
#include "tableam/handler.h"

/* A sealed page is only copied, where the cost of a heap page covers looking at its rows too. */
#define PAGE_COST_SHARE 0.2

static set_rel_pathlist_hook_type next_hook;

static Plan *
plan_scan(PlannerInfo *root, RelOptInfo *table, CustomPath *path, List *targets, List *conditions,
		  List *children)
{
	CustomScan *plan = makeNode(CustomScan);
	List *per_row = NIL;
	ListCell *cell;

	/* A node above this one tests the others, once. */
	foreach(cell, conditions)
		if (!lfirst_node(RestrictInfo, cell)->pseudoconstant)
			per_row = lappend(per_row, lfirst(cell));

	plan->methods = &sp_scan_plan_methods;
	plan->flags = path->flags;
	plan->scan.scanrelid = table->relid;
	plan->scan.plan.targetlist = targets;
	plan->custom_exprs = extract_actual_clauses(per_row, false);
	plan->custom_private = list_make2(sp_conditions_may_run_ahead(per_row, table), makeInteger(0));
	return &plan->scan.plan;
}

static const CustomPathMethods methods = {.CustomName = "SnowpruneScan",
										  .PlanCustomPath = plan_scan};

static Bitmapset *
columns_used(RelOptInfo *table)
{
	Bitmapset *columns = NULL;
	ListCell *cell;

	pull_varattnos((Node *) table->reltarget->exprs, table->relid, &columns);
	foreach(cell, table->baserestrictinfo)
		pull_varattnos((Node *) lfirst_node(RestrictInfo, cell)->clause, table->relid, &columns);
	return columns;
}

/* Only a TID scan can test that. */
static bool
has_current_of(RelOptInfo *table)
{
	ListCell *cell;

	foreach(cell, table->baserestrictinfo)
		if (IsA(lfirst_node(RestrictInfo, cell)->clause, CurrentOfExpr))
			return true;
	return false;
}

/* The node's slot is virtual, and has no xmin or its kin. */
static bool
needs_ordinary_scan(const Bitmapset *columns)
{
	for (int attribute = MaxCommandIdAttributeNumber; attribute <= MinTransactionIdAttributeNumber;
		 attribute++)
		if (bms_is_member(attribute - FirstLowInvalidHeapAttributeNumber, columns))
			return true;
	return false;
}

/* Of each process in a parallel plan, as the server reckons it. */
double
sp_share_of_work(int workers)
{
	double leader = parallel_leader_participation ? Max(1.0 - 0.3 * workers, 0) : 0;

	return workers == 0 ? 1.0 : 1.0 / (workers + leader);
}

/* Sealed rows cost their share of some columns' pages and kernels; staged ones cost as on heap. */
static Cost
reading_cost(RelOptInfo *table, const ScanEstimate *estimate, int column_count, double work_share)
{
	double stored_rows = Max(estimate->stored_rows, 1);
	double sealed_rows = Max(estimate->rows - estimate->staged_rows, 0);
	double column_share = Min((double) column_count / Max(table->max_attr, 1), 1);
	double pages = table->pages *
				   (sealed_rows * column_share * PAGE_COST_SHARE + estimate->staged_rows) /
				   stored_rows;
	int kernel_count = list_length(estimate->kernel_conditions);
	double seek_cost;
	double page_cost;

	get_tablespace_page_costs(table->reltablespace, &seek_cost, &page_cost);

	/* Each process seeks out the directory, a header and each column, unless the table is tiny. */
	Cost seeking = seek_cost * (2 + column_count) * Min(sealed_rows / VECTOR_ROWS, 1);

	/* Reading pages is mostly copying, so unlike heap's it is shared among workers. */
	return seeking + work_share * (page_cost * Max(pages, 1) +
								   cpu_operator_cost * KERNEL_COST_SHARE *
									   (column_count + kernel_count) * sealed_rows +
								   (cpu_tuple_cost + cpu_operator_cost * kernel_count) *
									   estimate->staged_rows);
}

/* Of the conditions that the server's evaluator runs on the rows that kernels leave. */
static Cost
evaluation_cost(PlannerInfo *root, const Path *path, const ScanEstimate *estimate, Cost *startup)
{
	List *conditions = estimate->row_conditions;
	QualCost cost;

	if (path->param_info != NULL)
		conditions = list_concat_copy(conditions, path->param_info->ppi_clauses);
	cost_qual_eval(&cost, conditions, root);
	*startup = cost.startup;
	if (conditions == NIL)
		return 0;

	double rows = path->parent->tuples *
				  clauselist_selectivity(root, estimate->kernel_conditions, 0, JOIN_INNER, NULL);

	return (cost.per_tuple + cpu_operator_cost) * Min(estimate->rows, rows);
}

static void
set_costs(ScanPath *scan, PlannerInfo *root, const ScanEstimate *estimate, int column_count)
{
	Path *path = &scan->base.path;
	RelOptInfo *table = path->parent;
	double work_share = sp_share_of_work(path->parallel_workers);
	double sealed_share = 1 - Min(estimate->staged_rows / Max(estimate->rows, 1), 1);
	double rows = path->param_info != NULL ? path->param_info->ppi_rows : table->rows;
	Cost startup;
	Cost run = evaluation_cost(root, path, estimate, &startup) * work_share +
			   reading_cost(table, estimate, column_count, work_share);

	path->rows = clamp_row_est(rows * work_share);
	scan->row_forming_cost =
		(cpu_tuple_cost * sealed_share + path->pathtarget->cost.per_tuple) * path->rows;
	path->startup_cost = startup + path->pathtarget->cost.startup;
#if PG_VERSION_NUM >= 180000
	path->disabled_nodes = !enable_seqscan;
#else
	path->startup_cost += enable_seqscan ? 0 : disable_cost;
#endif
	path->total_cost = path->startup_cost + run + scan->row_forming_cost;
}

static ScanPath *
create_path(PlannerInfo *root, RelOptInfo *table, const ScanEstimate *estimate, int column_count,
			int workers)
{
	ScanPath *scan = (ScanPath *) newNode(sizeof(ScanPath), T_CustomPath);
	Path *path = &scan->base.path;

	path->pathtype = T_CustomScan;
	path->parent = table;
	path->pathtarget = table->reltarget;
	path->param_info = get_baserel_parampathinfo(root, table, table->lateral_relids);
	path->parallel_aware = workers > 0;
	path->parallel_safe = table->consider_parallel;
	path->parallel_workers = workers;
	scan->base.flags = CUSTOMPATH_SUPPORT_BACKWARD_SCAN | CUSTOMPATH_SUPPORT_PROJECTION;
	scan->base.methods = &methods;
	set_costs(scan, root, estimate, column_count);
	return scan;
}

/* Workers are chosen as for a heap table of the rows that are left, and take whole partitions. */
static int
choose_workers(RelOptInfo *table, const ScanEstimate *estimate)
{
	double heap_pages = estimate->rows * (SizeofHeapTupleHeader + table->reltarget->width) / BLCKSZ;
	int most = max_parallel_workers_per_gather;

	if (!table->consider_parallel || !bms_is_empty(table->lateral_relids))
		return 0;

	/* A user who asks for workers on any table gets them. */
	if (table->rel_parallel_workers < 0 && min_parallel_table_scan_size > 0)
		most = (int) Min(most, Max(estimate->partitions - 1, 0));
	return compute_parallel_worker(table, ceil(heap_pages), -1, most);
}

/* NULL unless it is a snowprune table that is scanned itself, in full. */
static Relation
open_if_scanned(PlannerInfo *root, RelOptInfo *table)
{
	RangeTblEntry *entry = planner_rt_fetch(table->relid, root);

	if (entry->rtekind != RTE_RELATION || entry->inh || entry->tablesample != NULL ||
		IS_DUMMY_REL(table) || has_current_of(table))
		return NULL;

	Relation relation = table_open(entry->relid, NoLock);

	if (sp_is_snowprune_table(relation))
		return relation;
	table_close(relation, NoLock);
	return NULL;
}

/* The serial path, and a partial one if it is wanted and worthwhile. */
static ScanPath *
create_paths(PlannerInfo *root, RelOptInfo *table, ScanEstimate estimate, const Bitmapset *columns,
			 ScanPath **partial)
{
	int column_count = bms_is_member(-FirstLowInvalidHeapAttributeNumber, columns)
						   ? table->max_attr
						   : bms_num_members(columns);
	int workers = choose_workers(table, &estimate);

	table->rows = Min(table->rows, clamp_row_est(estimate.rows));
	if (partial != NULL && workers > 0)
		*partial = create_path(root, table, &estimate, column_count, workers);
	return create_path(root, table, &estimate, column_count, 0);
}

static void
replace_paths(PlannerInfo *root, RelOptInfo *table, Relation relation)
{
	Bitmapset *columns = columns_used(table);
	ScanEstimate estimate = sp_estimate_scan(root, table, relation);
	ScanPath *partial = NULL;

	sp_reprice_paths(root, table, relation, columns, estimate.sealed_share);
	if (!needs_ordinary_scan(columns))
		add_path(table, &create_paths(root, table, estimate, columns, &partial)->base.path);
	else
		add_path(table, create_seqscan_path(root, table, table->lateral_relids, 0));
	if (partial != NULL)
		add_partial_path(table, &partial->base.path);
}

static void
set_table_paths(PlannerInfo *root, RelOptInfo *table, Index varno, RangeTblEntry *entry)
{
	Relation relation = open_if_scanned(root, table);

	if (relation != NULL)
	{
		replace_paths(root, table, relation);
		table_close(relation, NoLock);
	}
	if (next_hook != NULL)
		next_hook(root, table, varno, entry);
}

/* A serial scan path for the caller to keep, or NULL if the table can have none. */
ScanPath *
sp_scan_path_of(PlannerInfo *root, RelOptInfo *table)
{
	ListCell *cell;

	foreach(cell, table->pathlist)
	{
		Path *path = lfirst(cell);

		if (IsA(path, ProjectionPath))
			path = ((ProjectionPath *) path)->subpath;
		if (IsA(path, CustomPath) && ((CustomPath *) path)->methods == &methods)
			return memcpy(palloc(sizeof(ScanPath)), path, sizeof(ScanPath));
	}

	/* It may have lost to another way of forming rows, and still win at handing over batches. */
	Relation relation = open_if_scanned(root, table);

	if (relation == NULL)
		return NULL;

	Bitmapset *columns = columns_used(table);
	ScanPath *scan =
		needs_ordinary_scan(columns)
			? NULL
			: create_paths(root, table, sp_estimate_scan(root, table, relation), columns, NULL);

	table_close(relation, NoLock);
	return scan;
}

void
sp_scan_paths_init(void)
{
	RegisterCustomScanMethods(&sp_scan_plan_methods);
	next_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = set_table_paths;
}
