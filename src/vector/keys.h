/*
 * Keys: 64-bit integers that stand for fixed-width values and sort as they do. Encodings, zone
 * maps and kernels then need to know one type only.
 */
#ifndef SNOWPRUNE_VECTOR_KEYS_H
#define SNOWPRUNE_VECTOR_KEYS_H

#include "vector/decimal.h"

/* Stored on disk. */
typedef enum KeyForm
{
	KEY_NONE = 0,
	KEY_OPAQUE = 1,	 /* the bits of a by-value Datum; their order means nothing */
	KEY_INTEGER = 2, /* integers, booleans, money, dates and times */
	KEY_FLOAT4 = 3,	 /* the bits, rearranged to sort with every NaN last */
	KEY_FLOAT8 = 4,
	KEY_SCALED_FLOAT4 = 5, /* key / 10^scale */
	KEY_SCALED_FLOAT8 = 6,
	KEY_DECIMAL = 7, /* numeric, as key / 10^scale */
	KEY_FORM_COUNT
} KeyForm;

typedef struct KeySpace
{
	uint8 form;
	uint8 scale;
} KeySpace;

/* Scaled floats stay within the integers that a double holds exactly. */
#define MAX_SCALED_FLOAT (INT64CONST(1) << 53)

#define FLOAT4_NAN_PATTERNS ((UINT64CONST(1) << 23) - 1)
#define FLOAT8_NAN_PATTERNS ((UINT64CONST(1) << 52) - 1)

static inline bool
sp_key_spaces_equal(KeySpace left, KeySpace right)
{
	return left.form == right.form && left.scale == right.scale;
}

/* The form that a column must have for these keys to sort as its values do. */
static inline KeyForm
sp_key_column_form(KeySpace space)
{
	if (space.form == KEY_SCALED_FLOAT4)
		return KEY_FLOAT4;
	return space.form == KEY_SCALED_FLOAT8 ? KEY_FLOAT8 : space.form;
}

static inline bool
sp_key_space_is_scaled(KeySpace space)
{
	return space.form >= KEY_SCALED_FLOAT4;
}

/* The subtraction wraps NaNs with the sign bit round to the top, and loses no bit. */
static inline int64
sp_key_from_float8(Datum value)
{
	int64 bits = (int64) value;

	return (int64) ((uint64) (bits ^ ((bits >> 63) & PG_INT64_MAX)) - FLOAT8_NAN_PATTERNS);
}

static inline int64
sp_key_from_float4(Datum value)
{
	int32 bits = (int32) value;

	return (int32) ((uint32) (bits ^ ((bits >> 31) & PG_INT32_MAX)) - FLOAT4_NAN_PATTERNS);
}

/* For by-value types. The upper bits of a short Datum are arbitrary. */
static inline int64
sp_key_from_datum(KeyForm form, int length, Datum value)
{
	int unused_bits = 64 - 8 * length;

	if (form == KEY_FLOAT8)
		return sp_key_from_float8(value);
	if (form == KEY_FLOAT4)
		return sp_key_from_float4(value);
	return (int64) ((uint64) value << unused_bits) >> unused_bits;
}

/* Decimals are allocated in the current memory context. */
static inline Datum
sp_key_to_datum(KeySpace space, int64 key)
{
	switch (space.form)
	{
		case KEY_FLOAT4:
		{
			int32 bits = (int32) ((uint64) key + FLOAT4_NAN_PATTERNS);

			return Int32GetDatum(bits ^ ((bits >> 31) & PG_INT32_MAX));
		}
		case KEY_FLOAT8:
		{
			int64 bits = (int64) ((uint64) key + FLOAT8_NAN_PATTERNS);

			return Int64GetDatum(bits ^ ((bits >> 63) & PG_INT64_MAX));
		}
		case KEY_SCALED_FLOAT4:
			return Float4GetDatum((float4) ((double) key / (double) sp_powers_of_ten[space.scale]));
		case KEY_SCALED_FLOAT8:
			return Float8GetDatum((double) key / (double) sp_powers_of_ten[space.scale]);
		case KEY_DECIMAL:
			return sp_decimal_to_numeric(key, space.scale);
		default:
			return Int64GetDatum(key);
	}
}

extern bool sp_keys_from_numerics(const Datum *values, const uint64 *present, int count,
								  int64 *keys, int64 *hidden_places, KeySpace *space,
								  bool *scales_differ);
extern bool sp_keys_from_floats(const Datum *values, const uint64 *present, int count, KeyForm form,
								int64 *keys, KeySpace *space);

#endif
