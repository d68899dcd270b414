/*
 * Converting between numeric and scaled integers.
 *
 * The server keeps numeric's layout private, but pg_upgrade depends on it, so it cannot change.
 * Going through the exported functions costs ten times as much.
 */
#include "compat.h"

#include "common/int.h"

#include "vector/decimal.h"

#define DIGIT_BASE 10000
#define DIGIT_PLACES 4

#define FORMAT_MASK 0xC000
#define FORMAT_SHORT 0x8000
#define SHORT_NEGATIVE 0x2000
#define SHORT_SCALE_MASK 0x1F80
#define SHORT_SCALE_SHIFT 7
#define SHORT_WEIGHT_NEGATIVE 0x0040
#define SHORT_WEIGHT_MASK 0x003F

/* 39 decimal places, and a partly filled digit at each end. */
#define MAX_DIGITS 12

const int64 sp_powers_of_ten[MAX_DECIMAL_SCALE + 1] = {
	1,
	10,
	100,
	1000,
	10000,
	100000,
	1000000,
	10000000,
	100000000,
	1000000000,
	10000000000,
	100000000000,
	1000000000000,
	10000000000000,
	100000000000000,
	1000000000000000,
	10000000000000000,
	100000000000000000,
	1000000000000000000,
};

static inline uint16
read_uint16(const char *bytes, int index)
{
	uint16 value;

	memcpy(&value, bytes + index * sizeof(value), sizeof(value));
	return value;
}

/*
 * Express a numeric at its own display scale. False for NaN, infinities, compressed values and
 * what does not fit 64 bits.
 */
bool
sp_decimal_from_numeric(Datum numeric, int64 *scaled, int *scale)
{
	const struct varlena *stored = (const struct varlena *) DatumGetPointer(numeric);

	if (VARATT_IS_EXTERNAL(stored) || VARATT_IS_COMPRESSED(stored))
		return false;

	const char *bytes = VARDATA_ANY(stored);
	int digit_count = (int) (VARSIZE_ANY_EXHDR(stored) / sizeof(uint16)) - 1;

	if (digit_count < 0 || digit_count > 6)
		return false;

	uint16 header = read_uint16(bytes, 0);
	int weight = (header & SHORT_WEIGHT_MASK) - (header & SHORT_WEIGHT_NEGATIVE);

	*scale = (header & SHORT_SCALE_MASK) >> SHORT_SCALE_SHIFT;
	if ((header & FORMAT_MASK) != FORMAT_SHORT || *scale > MAX_DECIMAL_SCALE)
		return false;

	/* The last digit's unit, as a power of ten of the scaled integer. */
	int shift = (weight + 1 - digit_count) * DIGIT_PLACES + *scale;
	int64 value = 0;

	if (digit_count > 0 && (shift <= -DIGIT_PLACES || shift > MAX_DECIMAL_SCALE))
		return false;
	for (int index = 1; index <= digit_count; index++)
	{
		uint32 digit = read_uint16(bytes, index);
		int64 base = DIGIT_BASE;

		if (index == digit_count && shift < 0)
		{
			digit /= (uint32) sp_powers_of_ten[-shift];
			base = sp_powers_of_ten[DIGIT_PLACES + shift];
		}
		if (pg_mul_s64_overflow(value, base, &value) || pg_add_s64_overflow(value, digit, &value))
			return false;
	}
	if (value != 0 && shift > 0 && pg_mul_s64_overflow(value, sp_powers_of_ten[shift], &value))
		return false;
	*scaled = (header & SHORT_NEGATIVE) ? -value : value;
	return true;
}

/* Take the lowest digit off, in 64 bits where that is enough. */
static inline uint16
take_digit(uint128 *magnitude, uint32 base)
{
	uint128 whole = *magnitude;

	*magnitude = whole <= PG_UINT64_MAX ? (uint64) whole / base : whole / base;
	return (uint16) (whole - *magnitude * base);
}

/* The same bytes as the server makes for this value and display scale, which must be below 64. */
Datum
sp_decimal_to_numeric(int128 scaled, int scale)
{
	uint128 magnitude = scaled < 0 ? -(uint128) scaled : (uint128) scaled;
	uint16 digits[MAX_DIGITS];
	int first = MAX_DIGITS;
	int end = MAX_DIGITS;
	int partial = scale % DIGIT_PLACES;

	if (partial > 0)
		digits[--first] = take_digit(&magnitude, sp_powers_of_ten[partial]) *
						  sp_powers_of_ten[DIGIT_PLACES - partial];
	while (magnitude != 0)
		digits[--first] = take_digit(&magnitude, DIGIT_BASE);

	int weight = scaled == 0 ? 0 : (end - first) - (scale + DIGIT_PLACES - 1) / DIGIT_PLACES - 1;

	while (end > first && digits[end - 1] == 0)
		end--;

	uint16 header = FORMAT_SHORT | (scaled < 0 ? SHORT_NEGATIVE : 0) |
					(scale << SHORT_SCALE_SHIFT) |
					(weight & (SHORT_WEIGHT_NEGATIVE | SHORT_WEIGHT_MASK));
	Size size = VARHDRSZ + (1 + end - first) * sizeof(uint16);
	struct varlena *result = palloc(size);
	uint16 *target = (uint16 *) VARDATA(result);

	SET_VARSIZE(result, size);
	*target++ = header;
	while (first < end)
		*target++ = digits[first++];
	return PointerGetDatum(result);
}
