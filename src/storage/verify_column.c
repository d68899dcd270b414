/* Checking a column's values against what its zones claim. A mismatch is raised as damage. */
#include "compat.h"

#include "utils/memutils.h"

#include "storage/node.h"
#include "storage/verify.h"
#include "vector/kernels.h"

/* Whether the bounds of a zone hold for a part of its rows, as far as both have them. */
bool
sp_zone_covers(const Zone *zone, const Zone *part, const ColumnType *type)
{
	if (!zone->known || !part->known || sp_zone_is_all_null(part))
		return true;
	if (sp_zone_is_all_null(zone))
		return false;
	if (zone->space.form != KEY_NONE && sp_key_spaces_equal(zone->space, part->space) &&
		(part->low < zone->low || part->high > zone->high))
		return false;
	if (zone->has_bytes && part->has_bytes &&
		(sp_compare_bytes(part->first, zone->first) < 0 ||
		 sp_zone_compare_last(zone, part->last) < 0))
		return false;
	return !zone->has_values || !part->has_values ||
		   (sp_compare_values(type, part->minimum, zone->minimum) >= 0 &&
			sp_compare_values(type, part->maximum, zone->maximum) <= 0);
}

/* The exact bounds of a vector that has a value. */
static Zone
measure(Vector *vector)
{
	const ColumnType *type = vector->type;
	Zone zone = {.known = true, .row_count = vector->count};
	uint16 rows[VECTOR_ROWS];
	Datum values[VECTOR_ROWS];
	int count = sp_mask_rows(&vector->present, rows);

	for (int index = 0; index < count; index++)
		values[index] = sp_vector_value(vector, rows[index]);
	sp_zone_bound_values(&zone, type, values, count);

	/* A vector's own bounds can reach past the length at which a partition's are cut. */
	if (zone.has_bytes)
		sp_zone_bound_bytes(&zone, type, values, count);
	if (sp_vector_make_keys(vector))
	{
		zone.space = vector->space;
		sp_kernels->extremes(vector->keys, &vector->present, &zone.low, &zone.high);
		zone.sum = sp_kernels->sum(vector->keys, &vector->present);
	}
	return zone;
}

static void
check(const PartitionReader *reader, int column, bool is_sound, const char *subject)
{
	if (!is_sound)
		sp_report_damage(&reader->blob.source,
						 psprintf("Column %d does not match %s.", column + 1, subject));
}

/* For a column that a sealed partition has. */
void
sp_verify_column(PartitionReader *reader, int column)
{
	const ColumnType *type = sp_layout_type(reader->layout, column);
	ChunkReader *chunk = sp_reader_chunk(reader, column);
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "snowprune verify", ALLOCSET_DEFAULT_SIZES);
	int64 null_count = 0;
	int128 sum = 0;
	Zone stored;

	sp_node_read_zones(reader->layout, &reader->entry, column, &stored, 1);

	MemoryContext caller = MemoryContextSwitchTo(scratch);

	for (int number = 0; number < VECTORS_FOR_ROWS(reader->row_count); number++)
	{
		Vector *vector = sp_reader_vector(reader, column, number);
		int nulls = vector->count - sp_kernels->count_rows(&vector->present);
		Zone claimed;

		MemoryContextReset(scratch);
		null_count += nulls;
		if (nulls == vector->count)
			continue;

		Zone actual = measure(vector);

		sp_chunk_vector_zone(chunk, number, &claimed);
		check(reader, column,
			  claimed.null_count == nulls && sp_zone_covers(&claimed, &actual, type),
			  "the bounds of a vector");
		if (actual.space.form != KEY_NONE)
			sp_zone_set_keys(&actual, type, actual.space, actual.low, actual.high);
		check(reader, column, sp_zone_covers(&stored, &actual, type), "the bounds in its zone map");
		sum += actual.sum;
	}
	check(reader, column,
		  (stored.known && stored.row_count == reader->row_count &&
		   stored.null_count == null_count && (!stored.has_sum || stored.sum == sum)),
		  "the counts or the sum in its zone map");
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}
