/* Pruning while planning, for the sake of costs only. */
#ifndef SNOWPRUNE_PLANNER_ESTIMATE_H
#define SNOWPRUNE_PLANNER_ESTIMATE_H

#include "nodes/pathnodes.h"
#include "utils/rel.h"

typedef struct ScanEstimate
{
	double stored_rows;
	double sealed_share; /* of those */
	double rows;		 /* in the partitions that are left */
	double staged_rows;	 /* of those; they are read one by one, as on heap */
	double partitions;
	List *kernel_conditions; /* RestrictInfos */
	List *row_conditions;
} ScanEstimate;

extern List *sp_conditions_may_run_ahead(List *conditions, RelOptInfo *table);
extern ScanEstimate sp_estimate_scan(PlannerInfo *root, RelOptInfo *table, Relation relation);

#endif
