/* snowprune.zone_maps. */
#include "sqlapi/target.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "storage/scan.h"

static NullableDatum
as_text(const ColumnType *type, Datum value)
{
	Oid output;
	bool is_varlena;

	getTypeOutputInfo(type->base_type, &output, &is_varlena);
	return sp_cell(CStringGetTextDatum(OidOutputFunctionCall(output, value)));
}

static bool
increment_byte(unsigned char *byte, int length)
{
	return ++*byte != 0;
}

/* A cut can fall inside a character. An upper bound is rounded up; NULL if it cannot be. */
static NullableDatum
truncated_as_text(const ColumnType *type, Bytes bytes, bool round_up)
{
	bool is_text = type->base_type != BYTEAOID;
	char *copy = memcpy(palloc(bytes.length), bytes.data, bytes.length);
	int length = is_text ? pg_mbcliplen(copy, bytes.length, bytes.length) : bytes.length;
	mbcharacter_incrementer increment =
		is_text ? pg_database_encoding_character_incrementer() : increment_byte;

	while (round_up && length > 0)
	{
		int last = is_text ? pg_mbcliplen(copy, length, length - 1) : length - 1;

		if (increment((unsigned char *) copy + last, length - last))
			break;
		length = last;
	}
	if (round_up && length == 0)
		return NULL_CELL;
	return as_text(type, sp_value_from_bytes(type, (Bytes){copy, length}));
}

static void
describe_bounds(const Zone *zone, const ColumnType *type, NullableDatum *minimum,
				NullableDatum *maximum)
{
	Datum ends[2];

	*minimum = *maximum = NULL_CELL;
	if (sp_zone_extremes(zone, type, &ends[0], &ends[1]))
	{
		*minimum = as_text(type, ends[0]);
		*maximum = as_text(type, ends[1]);
	}
	else if (zone->has_bytes)
	{
		*minimum = truncated_as_text(type, zone->first, false);
		*maximum = truncated_as_text(type, zone->last, zone->last_truncated);
	}
}

static void
return_zone(FunctionCallInfo call, TableScan *scan, int column)
{
	const Zone *zone = sp_cursor_zone(&scan->cursor, column);
	const ChunkReader *chunk = sp_reader_chunk(&scan->reader, column);
	const char *name = NameStr(TupleDescAttr(scan->layout.descriptor, column)->attname);
	NullableDatum minimum;
	NullableDatum maximum;

	describe_bounds(zone, sp_layout_type(&scan->layout, column), &minimum, &maximum);

	NullableDatum row[] = {
		sp_cell(Int64GetDatum(scan->reader.entry.id)),
		sp_cell(CStringGetTextDatum(name)),
		minimum,
		maximum,
		sp_cell(Int64GetDatum(zone->null_count)),
		sp_cell(Int64GetDatum(zone->distinct_count)),
		sp_cell(CStringGetTextDatum(chunk != NULL ? sp_chunk_describe(chunk) : "constant")),
		sp_cell(Int64GetDatum(chunk != NULL ? chunk->header.size : 0)),
		sp_cell(ObjectIdGetDatum(RelationGetRelid(scan->layout.relation))),
	};

	sp_return_row(call, row);
}

static List *
readable_columns(const Target *target, Relation leaf)
{
	List *columns = NIL;

	for (int column = 0; column < RelationGetNumberOfAttributes(leaf); column++)
	{
		Form_pg_attribute attribute = TupleDescAttr(RelationGetDescr(leaf), column);

		if (!attribute->attisdropped &&
			sp_may_read_column(
				target, get_attnum(RelationGetRelid(target->named), NameStr(attribute->attname))))
			columns = lappend_int(columns, column);
	}
	return columns;
}

PG_FUNCTION_INFO_V1(sp_zone_maps);
Datum
sp_zone_maps(PG_FUNCTION_ARGS)
{
	Target target = sp_target_open(PG_GETARG_OID(0), ACCESS_VALUES, AccessShareLock);
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "snowprune zone maps", ALLOCSET_DEFAULT_SIZES);
	ListCell *leaf;
	ListCell *column;

	InitMaterializedSRF(fcinfo, 0);
	foreach(leaf, target.leaves)
	{
		List *columns = readable_columns(&target, lfirst(leaf));
		TableScan *scan = sp_scan_begin(lfirst(leaf), GetActiveSnapshot());
		MemoryContext caller = MemoryContextSwitchTo(scratch);

		while (sp_scan_next_partition(scan, ForwardScanDirection))
		{
			if (sp_entry_is_staging(&scan->reader.entry))
				continue;
			foreach(column, columns)
				return_zone(fcinfo, scan, lfirst_int(column));
			MemoryContextReset(scratch);
		}
		MemoryContextSwitchTo(caller);
		sp_scan_end(scan);
	}
	sp_target_close(&target, NoLock);
	return 0;
}
