/* What EXPLAIN shows of a SnowpruneScan. */
#include "compat.h"

#include "nodes/makefuncs.h"
#include "utils/ruleutils.h"

#include "exec/scan_node.h"

typedef struct Figure
{
	const char *label;
	const char *short_label; /* for the second line of the text format */
	int64 value;
} Figure;

static void
show_clauses(const char *label, List *clauses, PlanState *state, List *ancestors,
			 ExplainState *explain)
{
	if (clauses == NIL)
		return;

	List *context = set_deparse_context_plan(explain->deparse_cxt, state->plan, ancestors);

	ExplainPropertyText(
		label,
		deparse_expression((Node *) make_ands_explicit(clauses), context, explain->verbose, false),
		explain);
}

static void
show_headline(const char *label, int64 count, int64 total, int64 passes, ExplainState *explain)
{
	StringInfoData line;

	initStringInfo(&line);
	appendStringInfo(&line, "%s=%lld total=%lld", label, (long long) count, (long long) total);
	if (total > 0)
		appendStringInfo(&line, " (%.1f%%)", 100.0 * (double) count / (double) (total * passes));
	ExplainPropertyText("Partitions", line.data, explain);
}

static void
show_figures(const Figure *figures, int count, ExplainState *explain)
{
	StringInfoData line;

	initStringInfo(&line);
	for (const Figure *figure = figures; figure < figures + count; figure++)
		if (explain->format != EXPLAIN_FORMAT_TEXT)
			ExplainPropertyInteger(figure->label, NULL, figure->value, explain);
		else if (figure->short_label != NULL && figure->value != 0)
			appendStringInfo(&line, " %s=%lld", figure->short_label, (long long) figure->value);
	if (line.len > 0)
		ExplainPropertyText("Pruning", line.data + 1, explain);
}

/* Total and Assigned are of one pass over the table. The others add up over all passes. */
static void
show_partitions(ScanNode *node, ExplainState *explain)
{
	const ScanCounters *counters = &node->counters;
	int64 bytes = (int64) (sp_counter_total(counters, COUNTER_BYTES) +
						   sp_reader_bytes_read(&node->scan->reader));
	int64 passes = (int64) sp_counter_total(counters, COUNTER_PASSES);
	int64 assigned = passes > 0 ? (int64) sp_counter_total(counters, COUNTER_ASSIGNED)
								: sp_scan_node_count_assigned(node);
	int64 total = sp_scan_count_partitions(node->scan, NULL, NULL);
	int64 scanned = (int64) sp_counter_total(counters, COUNTER_SCANNED);
	int64 from_metadata = (int64) sp_counter_total(counters, COUNTER_FROM_METADATA);
	int64 visited = scanned + from_metadata;

	passes = Max(passes, 1);

	bool stopped_early = (int64) sp_counter_total(counters, COUNTER_FINISHED_PASSES) < passes;
	int64 not_reached = stopped_early ? Max(assigned - visited, 0) : 0;
	Figure figures[] = {
		{"Partitions Total", NULL, total},
		{"Partitions Assigned", explain->analyze ? "assigned" : NULL, assigned / passes},
		{"Partitions Scanned", NULL, scanned},
		{"Partitions from Metadata", "metadata", from_metadata},
		{"Pruned by Filter", "filter", Max(total * passes - visited - not_reached, 0)},
		{"Pruned by Join", "join", 0},
		{"Pruned by Top-K", "top-k", 0},
		{"Pruned by Limit", "limit", not_reached},
		{"Pruned by Search", "search", 0},
		{"Bytes Scanned", "bytes", bytes},
	};

	if (explain->format == EXPLAIN_FORMAT_TEXT)
		show_headline(explain->analyze ? "scanned" : "assigned",
					  explain->analyze ? scanned : assigned, total, passes, explain);
	show_figures(figures, explain->analyze ? lengthof(figures) : 2, explain);
}

void
sp_explain_scan(CustomScanState *state, List *ancestors, ExplainState *explain)
{
	ScanNode *node = (ScanNode *) state;
	PlanState *plan_state = &state->ss.ps;
	double loops = plan_state->instrument != NULL ? plan_state->instrument->nloops : 0;
	double removed = (double) sp_counter_total(&node->counters, COUNTER_REMOVED_ROWS);

	show_clauses("Vectorized Filter", sp_filter_clauses(node->filter, true), plan_state, ancestors,
				 explain);
	show_clauses("Filter", sp_filter_clauses(node->filter, false), plan_state, ancestors, explain);
	if (explain->analyze && node->filter->count > 0 &&
		(removed > 0 || explain->format != EXPLAIN_FORMAT_TEXT))
		ExplainPropertyFloat("Rows Removed by Filter", NULL, removed / Max(loops, 1), 0, explain);
	show_partitions(node, explain);
}
