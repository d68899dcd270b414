/* A zone: what is known of one column over a vector, a partition or a group of partitions. */
#ifndef SNOWPRUNE_ENCODING_ZONE_H
#define SNOWPRUNE_ENCODING_ZONE_H

#include "encoding/bytes.h"
#include "vector/column_type.h"

/* Bytewise bounds are cut to this length. */
#define MAX_BYTE_BOUND 128
/* Other bounds cannot be cut, and are dropped past this size. */
#define MAX_VALUE_BOUND 512

/* An all-zero Zone says nothing. Each kind of bound may be absent; none counts NULLs. */
typedef struct Zone
{
	bool known;
	int64 row_count;
	int64 null_count;
	int32 distinct_count; /* of stored values; for a partition only */

	/* Key bounds, unless the form is KEY_NONE. */
	KeySpace space;
	bool scales_differ;
	int64 low;
	int64 high;

	/* For a partition of exact numbers, at the scale of the keys. */
	bool has_sum;
	int128 sum;

	/* Bounds in the column's own ordering. */
	bool has_values;
	Datum minimum;
	Datum maximum;

	/* Bytewise bounds. A truncated last one stands for every string that starts with it. */
	bool has_bytes;
	bool first_truncated;
	bool last_truncated;
	Bytes first;
	Bytes last;
} Zone;

static inline bool
sp_zone_is_all_null(const Zone *zone)
{
	return zone->null_count == zone->row_count;
}

/* How the upper bytewise bound sorts against a string. */
static inline int
sp_zone_compare_last(const Zone *zone, Bytes string)
{
	if (zone->last_truncated && string.length >= zone->last.length)
		return memcmp(zone->last.data, string.data, zone->last.length) >= 0 ? 1 : -1;
	return sp_compare_bytes(zone->last, string);
}

extern void sp_zone_set_keys(Zone *zone, const ColumnType *type, KeySpace space, int64 low,
							 int64 high);
extern void sp_zone_bound_bytes(Zone *zone, const ColumnType *type, const Datum *values, int count);
extern void sp_zone_bound_values(Zone *zone, const ColumnType *type, const Datum *values,
								 int count);
extern void sp_zone_of_constant(Zone *zone, const ColumnType *type, Datum value, bool is_null,
								int64 row_count);
extern Datum sp_value_from_bytes(const ColumnType *type, Bytes bytes);
extern bool sp_zone_extremes(const Zone *zone, const ColumnType *type, Datum *minimum,
							 Datum *maximum);
extern void sp_zone_merge(Zone *zone, const Zone *other, const ColumnType *type);
extern void sp_zone_write(ByteBuffer *output, const Zone *zone, const ColumnType *type);
extern Size sp_zone_read(Zone *zone, const char *stored, Size available, const ColumnType *type,
						 const ByteSource *source);

#endif
