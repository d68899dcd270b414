/* snowprune.clustering_depth, clustering_ratio and clustering_information. */
#include "sqlapi/target.h"

#include "port/pg_bitutils.h"
#include "utils/builtins.h"
#include "utils/json.h"

#include "cluster/depth.h"

/* Depths up to this have a bucket each; above it, a bucket ends at each power of two. */
#define EXACT_BUCKETS 16
#define BUCKET_COUNT (EXACT_BUCKETS + 28)

/* The arguments are the table, the key and perhaps a predicate. */
static Clustering
measure(FunctionCallInfo fcinfo, char **key_description)
{
	Target target = sp_target_open(PG_GETARG_OID(0), ACCESS_VALUES, AccessShareLock);
	Expr *predicate = NULL;
	List *ranges = NIL;
	ListCell *cell;

	if (PG_ARGISNULL(1))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("table \"%s\" has no cluster key", RelationGetRelationName(target.named)),
				errhint("Name the columns to measure in the second argument, as in '(a, b)'."));

	ClusterKey *key = sp_parse_key(target.named, TextDatumGetCString(PG_GETARG_DATUM(1)));

	if (PG_NARGS() > 2 && !PG_ARGISNULL(2))
		predicate = sp_parse_predicate(target.named, TextDatumGetCString(PG_GETARG_DATUM(2)));
	sp_require_columns(&target, (Node *) list_make2(key->expressions, predicate));
	foreach(cell, target.leaves)
		ranges =
			list_concat(ranges, sp_partition_ranges(lfirst(cell), target.named, key, predicate));
	if (key_description != NULL)
		*key_description = sp_describe_key(target.named, key);
	sp_target_close(&target, NoLock);
	return sp_measure_clustering(key, ranges);
}

/* To four places, without trailing zeros after the first. */
static char *
format_mean(double total, int count)
{
	char *text = psprintf("%.4f", count > 0 ? total / count + 1e-9 : 0);

	for (char *last = text + strlen(text) - 1; *last == '0' && last[-1] != '.'; last--)
		*last = '\0';
	return text;
}

static Datum
as_numeric(const char *text)
{
	return DirectFunctionCall3(numeric_in, CStringGetDatum(text), InvalidOid, Int32GetDatum(-1));
}

static char *
format_depth(const Clustering *clustering)
{
	double total = 0;

	for (int index = 0; index < clustering->partition_count; index++)
		total += clustering->depths[index];
	return format_mean(total, clustering->partition_count);
}

PG_FUNCTION_INFO_V1(sp_clustering_depth);
Datum
sp_clustering_depth(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();

	Clustering clustering = measure(fcinfo, NULL);

	return as_numeric(format_depth(&clustering));
}

PG_FUNCTION_INFO_V1(sp_clustering_ratio);
Datum
sp_clustering_ratio(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();

	Clustering clustering = measure(fcinfo, NULL);
	double total = clustering.partition_count == 0 ? 100 : 0;

	for (int index = 0; index < clustering.partition_count; index++)
		total += 100.0 / clustering.depths[index];
	return as_numeric(format_mean(total, Max(clustering.partition_count, 1)));
}

static void
append_histogram(StringInfo json, const Clustering *clustering)
{
	int counts[BUCKET_COUNT] = {0};
	int shift = EXACT_BUCKETS - (int) pg_ceil_log2_32(EXACT_BUCKETS);

	for (int index = 0; index < clustering->partition_count; index++)
	{
		int depth = clustering->depths[index];

		counts[depth <= EXACT_BUCKETS ? depth : shift + (int) pg_ceil_log2_32(depth)]++;
	}
	for (int bucket = 0; bucket < BUCKET_COUNT; bucket++)
		if (bucket <= EXACT_BUCKETS || counts[bucket] > 0)
			appendStringInfo(json, "%s    \"%05u\" : %d", bucket > 0 ? ",\n" : "",
							 bucket <= EXACT_BUCKETS ? bucket : 1U << (bucket - shift),
							 counts[bucket]);
}

PG_FUNCTION_INFO_V1(sp_clustering_information);
Datum
sp_clustering_information(PG_FUNCTION_ARGS)
{
	StringInfoData json;
	char *key;

	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();

	Clustering clustering = measure(fcinfo, &key);

	initStringInfo(&json);
	appendStringInfoString(&json, "{\n  \"cluster_by_keys\" : ");
	escape_json(&json, key);
	appendStringInfo(&json,
					 ",\n  \"total_partition_count\" : %d"
					 ",\n  \"total_constant_partition_count\" : %d"
					 ",\n  \"average_overlaps\" : %s"
					 ",\n  \"average_depth\" : %s"
					 ",\n  \"partition_depth_histogram\" : {\n",
					 clustering.partition_count, clustering.constant_count,
					 format_mean((double) clustering.overlap_total, clustering.partition_count),
					 format_depth(&clustering));
	append_histogram(&json, &clustering);
	appendStringInfoString(&json, "\n  },\n  \"clustering_errors\" : [ ]\n}");
	PG_RETURN_TEXT_P(cstring_to_text_with_len(json.data, json.len));
}
