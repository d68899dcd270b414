/* Computing, merging and storing zones. */
#include "compat.h"

#include "utils/builtins.h"

#include "encoding/value_block.h"
#include "encoding/zone.h"

#define STORED_KNOWN 0x01
#define STORED_SCALES_DIFFER 0x02
#define STORED_HAS_SUM 0x04
#define STORED_FIRST_TRUNCATED 0x08
#define STORED_LAST_TRUNCATED 0x10

/* The bounds that follow a StoredZone, each aligned. */
enum
{
	PART_MINIMUM,
	PART_MAXIMUM,
	PART_FIRST,
	PART_LAST,
	PART_COUNT
};

/* Each bound names its order, since the column's type or collation may change without a rewrite. */
typedef struct StoredZone
{
	int64 row_count;
	int64 null_count;
	int64 low;
	int64 high;
	uint64 sum_lower;
	int64 sum_upper;
	int32 distinct_count;
	uint32 ordering;
	uint16 lengths[PART_COUNT];
	KeySpace space;
	uint8 byte_order;
	uint8 flags;
	uint32 reserved;
} StoredZone;

/* Set whole, uncut bytewise bounds from at least one value. */
void
sp_zone_bound_bytes(Zone *zone, const ColumnType *type, const Datum *values, int count)
{
	zone->has_bytes = true;
	zone->first_truncated = zone->last_truncated = false;
	zone->first = zone->last = sp_ordered_bytes(type, values[0]);
	for (int index = 1; index < count; index++)
	{
		Bytes bytes = sp_ordered_bytes(type, values[index]);

		if (sp_compare_bytes(bytes, zone->last) > 0)
			zone->last = bytes;
		else if (sp_compare_bytes(bytes, zone->first) < 0)
			zone->first = bytes;
	}
}

static void
bound_by_bytes(Zone *zone, const ColumnType *type, const Datum *values, int count)
{
	sp_zone_bound_bytes(zone, type, values, count);
	zone->first_truncated = zone->first.length > MAX_BYTE_BOUND;
	zone->last_truncated = zone->last.length > MAX_BYTE_BOUND;
	zone->first.length = Min(zone->first.length, MAX_BYTE_BOUND);
	zone->last.length = Min(zone->last.length, MAX_BYTE_BOUND);
}

/* Scaled floats are bounded by their bits, so that partitions of any scale can be summarised. */
void
sp_zone_set_keys(Zone *zone, const ColumnType *type, KeySpace space, int64 low, int64 high)
{
	if (type->by_value)
	{
		low = sp_key_from_datum(type->form, type->length, sp_key_to_datum(space, low));
		high = sp_key_from_datum(type->form, type->length, sp_key_to_datum(space, high));
		space = (KeySpace){type->form, 0};
	}
	zone->space = space;
	zone->low = low;
	zone->high = high;
}

/* Taking values in pairs needs three comparisons for two, which counts under a slow collation. */
static void
bound_by_ordering(Zone *zone, const ColumnType *type, const Datum *values, int count)
{
	zone->minimum = zone->maximum = values[0];
	for (int index = count % 2; index < count; index += 2)
	{
		bool swapped = sp_compare_values(type, values[index], values[index + 1]) > 0;

		if (sp_compare_values(type, values[index + swapped], zone->minimum) < 0)
			zone->minimum = values[index + swapped];
		if (sp_compare_values(type, values[index + !swapped], zone->maximum) > 0)
			zone->maximum = values[index + !swapped];
		CHECK_FOR_INTERRUPTS();
	}
	zone->has_values = type->by_value || (sp_value_size(type, zone->minimum) <= MAX_VALUE_BOUND &&
										  sp_value_size(type, zone->maximum) <= MAX_VALUE_BOUND);
}

/* Set the bounds that are not keys from at least one value. They point into those values. */
void
sp_zone_bound_values(Zone *zone, const ColumnType *type, const Datum *values, int count)
{
	if (type->byte_order != BYTES_NONE)
		bound_by_bytes(zone, type, values, count);
	if (type->ordering != 0)
		bound_by_ordering(zone, type, values, count);
}

/* The value must be neither compressed nor external. */
void
sp_zone_of_constant(Zone *zone, const ColumnType *type, Datum value, bool is_null, int64 row_count)
{
	*zone = (Zone){.known = true,
				   .row_count = row_count,
				   .null_count = is_null ? row_count : 0,
				   .distinct_count = !is_null};
	if (is_null)
		return;
	sp_zone_bound_values(zone, type, &value, 1);
	if (type->by_value && type->form != KEY_OPAQUE)
	{
		zone->space.form = type->form;
		zone->low = zone->high = sp_key_from_datum(type->form, type->length, value);
	}
}

/* A value of a type that has a byte order, in the current memory context. */
Datum
sp_value_from_bytes(const ColumnType *type, Bytes bytes)
{
	if (type->byte_order == BYTES_FIXED)
		return PointerGetDatum(bytes.data);
	return PointerGetDatum(cstring_to_text_with_len(bytes.data, bytes.length));
}

/* The least and greatest value in the column's own order, if the zone has them exactly. */
bool
sp_zone_extremes(const Zone *zone, const ColumnType *type, Datum *minimum, Datum *maximum)
{
	if (!zone->known || sp_zone_is_all_null(zone))
		return false;
	if (zone->has_values)
	{
		*minimum = zone->minimum;
		*maximum = zone->maximum;
	}
	else if (zone->space.form != KEY_NONE)
	{
		*minimum = sp_key_to_datum(zone->space, zone->low);
		*maximum = sp_key_to_datum(zone->space, zone->high);
	}
	else if (zone->has_bytes && type->ordering == 0 && !zone->first_truncated &&
			 !zone->last_truncated)
	{
		*minimum = sp_value_from_bytes(type, zone->first);
		*maximum = sp_value_from_bytes(type, zone->last);
	}
	else
		return false;
	return true;
}

static void
merge_bounds(Zone *zone, const Zone *other, const ColumnType *type)
{
	if (!sp_key_spaces_equal(zone->space, other->space))
		zone->space = (KeySpace){KEY_NONE, 0};
	zone->scales_differ |= other->scales_differ;
	zone->low = Min(zone->low, other->low);
	zone->high = Max(zone->high, other->high);

	zone->has_values &= other->has_values;
	if (zone->has_values && sp_compare_values(type, other->minimum, zone->minimum) < 0)
		zone->minimum = other->minimum;
	if (zone->has_values && sp_compare_values(type, other->maximum, zone->maximum) > 0)
		zone->maximum = other->maximum;

	zone->has_bytes &= other->has_bytes;
	if (zone->has_bytes && sp_compare_bytes(other->first, zone->first) < 0)
	{
		zone->first = other->first;
		zone->first_truncated = other->first_truncated;
	}
	if (zone->has_bytes && sp_zone_compare_last(other, zone->last) > 0)
	{
		zone->last = other->last;
		zone->last_truncated = other->last_truncated;
	}
}

/* Widen a zone to cover another, into whose bounds it may then point. */
void
sp_zone_merge(Zone *zone, const Zone *other, const ColumnType *type)
{
	int64 row_count = zone->row_count + other->row_count;
	int64 null_count = zone->null_count + other->null_count;

	if (!zone->known || !other->known)
	{
		*zone = (Zone){0};
		return;
	}
	if (sp_zone_is_all_null(zone))
		*zone = *other;
	else if (!sp_zone_is_all_null(other))
		merge_bounds(zone, other, type);
	zone->row_count = row_count;
	zone->null_count = null_count;
	zone->distinct_count = 0;
	zone->has_sum = false;
}

static Bytes
value_as_bytes(const ColumnType *type, const Datum *value)
{
	if (type->by_value)
		return (Bytes){(const char *) value, sizeof(Datum)};
	return (Bytes){DatumGetPointer(*value), (int) sp_value_size(type, *value)};
}

void
sp_zone_write(ByteBuffer *output, const Zone *zone, const ColumnType *type)
{
	Bytes parts[PART_COUNT] = {0};
	StoredZone stored = {
		.row_count = zone->row_count,
		.null_count = zone->null_count,
		.low = zone->low,
		.high = zone->high,
		.sum_lower = (uint64) zone->sum,
		.sum_upper = (int64) (zone->sum >> 64),
		.distinct_count = zone->distinct_count,
		.space = zone->space,
		.flags = (zone->known ? STORED_KNOWN : 0) | (zone->has_sum ? STORED_HAS_SUM : 0) |
				 (zone->scales_differ ? STORED_SCALES_DIFFER : 0) |
				 (zone->first_truncated ? STORED_FIRST_TRUNCATED : 0) |
				 (zone->last_truncated ? STORED_LAST_TRUNCATED : 0),
	};

	if (zone->has_values)
	{
		stored.ordering = type->ordering;
		parts[PART_MINIMUM] = value_as_bytes(type, &zone->minimum);
		parts[PART_MAXIMUM] = value_as_bytes(type, &zone->maximum);
	}
	if (zone->has_bytes)
	{
		stored.byte_order = type->byte_order;
		parts[PART_FIRST] = zone->first;
		parts[PART_LAST] = zone->last;
	}
	for (int part = 0; part < PART_COUNT; part++)
		stored.lengths[part] = parts[part].length;
	sp_buffer_append(output, &stored, sizeof(stored));
	for (int part = 0; part < PART_COUNT; part++)
		sp_buffer_append(output, parts[part].data, parts[part].length);
}

static Datum
read_bound(const ColumnType *type, Bytes bytes, const ByteSource *source)
{
	Size size =
		type->by_value ? sizeof(Datum) : sp_stored_value_size(type, bytes.data, bytes.length);

	sp_check_stored(source, size > 0 && size == (Size) bytes.length,
					"A bound in a zone map has an invalid length.");
	return type->by_value ? *(const Datum *) bytes.data : PointerGetDatum(bytes.data);
}

/*
 * Read a zone, which points into stored, and return its stored size. Bounds in an order that the
 * column no longer has are left out.
 */
Size
sp_zone_read(Zone *zone, const char *stored, Size available, const ColumnType *type,
			 const ByteSource *source)
{
	const StoredZone *header = (const StoredZone *) stored;
	Bytes parts[PART_COUNT];
	Size size = sizeof(StoredZone);

	sp_check_stored(source, size <= available, "A zone map is cut short.");
	for (int part = 0; part < PART_COUNT; part++)
	{
		parts[part] = (Bytes){stored + size, header->lengths[part]};
		size += STORED_ALIGN(header->lengths[part]);
	}
	sp_check_stored(source, size <= available && header->space.scale <= MAX_DECIMAL_SCALE,
					"A zone map is cut short.");

	*zone = (Zone){
		.known = header->flags & STORED_KNOWN,
		.row_count = header->row_count,
		.null_count = header->null_count,
		.distinct_count = header->distinct_count,
	};
	if (header->space.form == type->form && sp_has_ordered_keys(type))
	{
		zone->space = header->space;
		zone->scales_differ = header->flags & STORED_SCALES_DIFFER;
		zone->low = header->low;
		zone->high = header->high;
		zone->has_sum = header->flags & STORED_HAS_SUM;
		zone->sum = (int128) ((uint128) header->sum_upper << 64 | header->sum_lower);
	}
	if (header->ordering == type->ordering && type->ordering != 0)
	{
		zone->has_values = true;
		zone->minimum = read_bound(type, parts[PART_MINIMUM], source);
		zone->maximum = read_bound(type, parts[PART_MAXIMUM], source);
	}
	if (header->byte_order == type->byte_order && type->byte_order != BYTES_NONE)
	{
		zone->has_bytes = true;
		zone->first_truncated = header->flags & STORED_FIRST_TRUNCATED;
		zone->last_truncated = header->flags & STORED_LAST_TRUNCATED;
		zone->first = parts[PART_FIRST];
		zone->last = parts[PART_LAST];
	}
	return size;
}
