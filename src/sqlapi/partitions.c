/* snowprune.partitions, and the sizes behind the view snowprune.tables. */
#include "sqlapi/target.h"

#include "access/relation.h"
#include "utils/builtins.h"
#include "utils/snapmgr.h"

#include "storage/node.h"
#include "storage/scan.h"
#include "tableam/handler.h"

static int64
stored_bytes(const DirectoryEntry *entry)
{
	uint64 pages =
		sp_entry_is_staging(entry) ? PAGES_FOR_BYTES(entry->staged_bytes) : entry->data.count;

	return (int64) pages * BLCKSZ;
}

PG_FUNCTION_INFO_V1(sp_partitions);
Datum
sp_partitions(PG_FUNCTION_ARGS)
{
	Target target = sp_target_open(PG_GETARG_OID(0), ACCESS_SIZES, AccessShareLock);
	Datum states[] = {CStringGetTextDatum("sealed"), CStringGetTextDatum("staging")};
	ListCell *cell;

	InitMaterializedSRF(fcinfo, 0);
	foreach(cell, target.leaves)
	{
		Relation leaf = lfirst(cell);
		TableScan *scan = sp_scan_begin(leaf, GetActiveSnapshot());
		const DirectoryEntry *entry = &scan->reader.entry;

		while (sp_scan_next_partition(scan, ForwardScanDirection))
		{
			int64 deleted = sp_scan_count_deleted(scan);
			NullableDatum row[] = {
				sp_cell(Int64GetDatum(entry->id)),
				sp_cell(states[sp_entry_is_staging(entry)]),
				sp_cell(Int64GetDatum(sp_scan_count_visible(scan) + deleted)),
				sp_cell(Int64GetDatum(deleted)),
				sp_cell(Int64GetDatum(stored_bytes(entry))),
				sp_cell(ObjectIdGetDatum(RelationGetRelid(leaf))),
			};

			sp_return_row(fcinfo, row);
		}
		sp_scan_end(scan);
	}
	sp_target_close(&target, NoLock);
	return 0;
}

static void
summarise(FunctionCallInfo call, Relation relation)
{
	TableScan *scan = sp_scan_begin(relation, GetActiveSnapshot());
	const DirectoryEntry *entry = &scan->reader.entry;
	TableOptions options = sp_table_options(relation);
	int64 rows[2] = {0}; /* sealed and staged */
	int64 deleted = 0;
	int64 partitions = 0;
	int64 bytes = 0;
	double raw_bytes = 0;
	double encoded_bytes = 0;

	while (sp_scan_next_partition(scan, ForwardScanDirection))
	{
		partitions++;
		deleted += sp_scan_count_deleted(scan);
		rows[sp_entry_is_staging(entry)] += sp_scan_count_visible(scan);
		bytes += stored_bytes(entry);
		if (sp_entry_is_staging(entry))
			continue;

		NodeHeader header = sp_node_read_header(&scan->reader.blob);

		raw_bytes += (double) header.raw_size;
		encoded_bytes += (double) header.members_offset;
	}
	sp_scan_end(scan);

	NullableDatum row[] = {
		sp_cell(Int64GetDatum(rows[0] + rows[1])),
		sp_cell(Int64GetDatum(rows[1])),
		sp_cell(Int64GetDatum(deleted)),
		sp_cell(Int64GetDatum(partitions)),
		sp_cell(Int64GetDatum(bytes)),
		encoded_bytes > 0 ? sp_cell(Float8GetDatum(raw_bytes / encoded_bytes)) : NULL_CELL,
		options.partition_rows > 0 ? sp_cell(Int32GetDatum(options.partition_rows)) : NULL_CELL,
		options.has_compression
			? sp_cell(CStringGetTextDatum(sp_compression_names[options.compression]))
			: NULL_CELL,
	};

	sp_return_row(call, row);
}

/* No row for a table that has just been dropped, or that cannot be read from here. */
PG_FUNCTION_INFO_V1(sp_table_summary);
Datum
sp_table_summary(PG_FUNCTION_ARGS)
{
	Relation relation = try_relation_open(PG_GETARG_OID(0), AccessShareLock);

	InitMaterializedSRF(fcinfo, 0);
	if (relation == NULL)
		return 0;
	if (sp_is_snowprune_table(relation) && !RELATION_IS_OTHER_TEMP(relation) &&
		(RelationIsPermanent(relation) || !RecoveryInProgress()))
		summarise(fcinfo, relation);
	relation_close(relation, AccessShareLock);
	return 0;
}
