/* Offering snowprune's plan nodes to the planner. */
#ifndef SNOWPRUNE_PLANNER_PATHS_H
#define SNOWPRUNE_PLANNER_PATHS_H

#include "nodes/pathnodes.h"
#include "utils/rel.h"

/* What a kernel costs for each row, as a share of cpu_operator_cost. */
#define KERNEL_COST_SHARE 0.012

typedef struct ScanPath
{
	CustomPath base;
	Cost row_forming_cost; /* the part that a parent which takes batches avoids */
} ScanPath;

extern void sp_scan_paths_init(void);
extern void sp_aggregate_paths_init(void);
extern ScanPath *sp_scan_path_of(PlannerInfo *root, RelOptInfo *table);
extern double sp_share_of_work(int workers);
extern void sp_reprice_paths(PlannerInfo *root, RelOptInfo *table, Relation relation,
							 const Bitmapset *columns, double sealed_share);

#endif
