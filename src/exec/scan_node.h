/* SnowpruneScan: the plan node that prunes, filters, and hands out rows or batches. */
#ifndef SNOWPRUNE_EXEC_SCAN_NODE_H
#define SNOWPRUNE_EXEC_SCAN_NODE_H

#include "compat.h"

#include "nodes/extensible.h"

#include "exec/counters.h"
#include "exec/filter.h"
#include "storage/scan.h"

/* The plan's custom_exprs are the conditions, in order. Its custom_private holds these. */
enum
{
	SCAN_PRIVATE_MAY_RUN_AHEAD,	 /* an integer list, with a flag for each condition */
	SCAN_PRIVATE_COUNTER_ADDRESS /* an Integer that the leader sets for its workers */
};

typedef struct ScanNode
{
	CustomScanState base;
	TableScan *scan;
	Filter *filter;
	ColumnSet output;
	bool is_started;
	bool is_finished;
	Zone vector_zone;
	ScanCounters counters;

	/* Set by a node that takes batches. True if it took all of a partition from its zones. */
	bool (*take_metadata)(void *consumer, ZoneSource zones, int row_count);
	void *consumer;

	/* The DELETE whose work this scan does, as far as it can. */
	ModifyTableState *deletes_for;
} ScanNode;

extern const CustomScanMethods sp_scan_plan_methods;

extern ScanNode *sp_as_scan_node(PlanState *state);
extern Batch *sp_scan_node_next_batch(ScanNode *node);
extern int64 sp_scan_node_count_assigned(ScanNode *node);
extern void sp_explain_scan(CustomScanState *state, List *ancestors, ExplainState *explain);

#endif
