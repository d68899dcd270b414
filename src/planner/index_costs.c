/*
 * The server prices an index scan by the table's pages, of which a compressed table has few. But
 * each jump to another vector decodes that vector for every column, and that is added here.
 */
#include "compat.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"

#include "planner/paths.h"
#include "settings.h"
#include "vector/row_mask.h"

/* In units of cpu_operator_cost: finding a row, decoding keys, and decompressing a stored byte. */
#define FETCH_COST 8
#define KEY_VECTOR_COST 30
#define STORED_BYTE_COST 0.15

typedef void (*CostEstimator)(PlannerInfo *, IndexPath *, double, Cost *, Cost *, Selectivity *,
							  double *, double *);

static double
correlation_of(PlannerInfo *root, IndexPath *path)
{
	Cost startup;
	Cost total;
	Selectivity selectivity;
	double correlation;
	double pages;

	((CostEstimator) path->indexinfo->amcostestimate)(root, path, 1, &startup, &total, &selectivity,
													  &correlation, &pages);
	return correlation;
}

/*
 * Columns are decoded up to the last one that is read. The table's size shows how much there is to
 * decompress, which is next to nothing for strings that repeat.
 */
static Cost
vector_cost(RelOptInfo *table, Relation relation, const Bitmapset *columns)
{
	bool takes_all = bms_is_member(-FirstLowInvalidHeapAttributeNumber, columns);
	int count = takes_all
					? table->max_attr
					: Max(bms_prev_member(columns, -1) + FirstLowInvalidHeapAttributeNumber, 0);
	double vector_bytes =
		(double) table->pages * BLCKSZ * VECTOR_ROWS / Max(table->tuples, MAX_PARTITION_ROWS);
	int compressed = 0;
	int decompressed = 0;

	for (int column = 0; column < table->max_attr; column++)
	{
		Form_pg_attribute attribute = TupleDescAttr(RelationGetDescr(relation), column);
		bool is_compressed = !attribute->attbyval && attribute->atttypid != NUMERICOID;

		compressed += is_compressed;
		decompressed += is_compressed && column < count;
	}
	return cpu_operator_cost *
		   (KEY_VECTOR_COST * (1 + count) +
			STORED_BYTE_COST * vector_bytes * decompressed / Max(compressed, 1));
}

static Cost
extra_cost(PlannerInfo *root, Path *path, Cost per_vector)
{
	RelOptInfo *table = path->parent;
	double vectors = Max(table->tuples / VECTOR_ROWS, 1);
	Selectivity selectivity;
	Cost ignored;

	cost_bitmap_tree_node(IsA(path, IndexPath) ? path : ((BitmapHeapPath *) path)->bitmapqual,
						  &ignored, &selectivity);

	double rows = clamp_row_est(selectivity * table->tuples);
	double visits = vectors * (1 - exp(-rows / vectors));

	if (path->pathtype == T_IndexOnlyScan)
		per_vector = KEY_VECTOR_COST * cpu_operator_cost;
	if (IsA(path, IndexPath) && rows > 1)
	{
		double order = pow(correlation_of(root, (IndexPath *) path), 2);

		visits = order * ceil(rows / VECTOR_ROWS) + (1 - order) * (vectors > 1 ? rows : 1);
	}

	double share = sp_share_of_work(path->parallel_workers);

	return Max(rows * share, 1) * FETCH_COST * cpu_operator_cost +
		   Max(visits * share, 1) * per_vector;
}

static List *
reprice(PlannerInfo *root, List *paths, Cost per_vector, double sealed_share, bool allows_bitmaps)
{
	List *kept = NIL;
	ListCell *cell;

	foreach(cell, paths)
	{
		Path *path = lfirst(cell);

		if (path->pathtype == T_SeqScan || (IsA(path, BitmapHeapPath) && !allows_bitmaps))
			continue;
		if (IsA(path, IndexPath) || IsA(path, BitmapHeapPath))
			path->total_cost += sealed_share * extra_cost(root, path, per_vector);
		kept = lappend(kept, path);
	}
	return kept;
}

static void
add_plain_index_paths(PlannerInfo *root, RelOptInfo *table)
{
	bool setting = enable_bitmapscan;

	enable_bitmapscan = false;
	PG_TRY();
	{
		create_index_paths(root, table);
	}
	PG_FINALLY();
	{
		enable_bitmapscan = setting;
	}
	PG_END_TRY();
}

/*
 * Before 18, a bitmap scan's prefetching has to be turned off when it starts. No hook sees the
 * subqueries that a recheck of an updated row starts again, so they must not have one.
 */
static bool
may_use_bitmaps(PlannerInfo *root)
{
	for (root = root->parent_root; root != NULL && PG_VERSION_NUM < 180000;
		 root = root->parent_root)
		if ((root->parse->commandType != CMD_SELECT && root->parse->commandType != CMD_INSERT) ||
			root->parse->rowMarks != NIL)
			return false;
	return true;
}

/* Make the index paths compete again at their true costs, and drop the sequential scans. */
void
sp_reprice_paths(PlannerInfo *root, RelOptInfo *table, Relation relation, const Bitmapset *columns,
				 double sealed_share)
{
	Cost per_vector = table->indexlist != NIL ? vector_cost(table, relation, columns) : 0;
	bool allows_bitmaps = may_use_bitmaps(root);
	ListCell *cell;

	/* Bitmap scans may have displaced them. */
	if (!allows_bitmaps && table->indexlist != NIL)
	{
		foreach(cell, table->pathlist)
			if (IsA(lfirst(cell), BitmapHeapPath))
				table->pathlist = foreach_delete_current(table->pathlist, cell);
		add_plain_index_paths(root, table);
	}

	List *paths = reprice(root, table->pathlist, per_vector, sealed_share, allows_bitmaps);
	List *partial_paths =
		reprice(root, table->partial_pathlist, per_vector, sealed_share, allows_bitmaps);

	table->pathlist = table->partial_pathlist = NIL;
	foreach(cell, paths)
		add_path(table, lfirst(cell));
	foreach(cell, partial_paths)
		add_partial_path(table, lfirst(cell));
}
