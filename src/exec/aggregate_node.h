/*
 * SnowpruneAggregate: ungrouped aggregates over the batches of a SnowpruneScan, its one child. The
 * plan's custom_scan_tlist lists the Aggrefs, and its qual is the HAVING clause.
 */
#ifndef SNOWPRUNE_EXEC_AGGREGATE_NODE_H
#define SNOWPRUNE_EXEC_AGGREGATE_NODE_H

#include "nodes/extensible.h"

extern const CustomScanMethods sp_aggregate_plan_methods;

#endif
