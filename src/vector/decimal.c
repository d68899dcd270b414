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

/* A base that is a constant lets the compiler multiply instead of dividing. */
static pg_attribute_always_inline uint16
take_digit(uint128 *magnitude, uint32 base, bool is_narrow)
{
	uint128 whole = *magnitude;

	*magnitude = is_narrow ? (uint64) whole / base : whole / base;
	return (uint16) (whole - *magnitude * base);
}

static pg_attribute_always_inline Datum
write_numeric(void *target, int128 scaled, int scale, bool is_narrow)
{
	uint128 magnitude = scaled < 0 ? -(uint128) scaled : (uint128) scaled;
	uint16 digits[MAX_DIGITS];
	int first = MAX_DIGITS;
	int end = MAX_DIGITS;

	if (scale % DIGIT_PLACES == 1)
		digits[--first] = take_digit(&magnitude, 10, is_narrow) * 1000;
	else if (scale % DIGIT_PLACES == 2)
		digits[--first] = take_digit(&magnitude, 100, is_narrow) * 100;
	else if (scale % DIGIT_PLACES == 3)
		digits[--first] = take_digit(&magnitude, 1000, is_narrow) * 10;
	while (magnitude != 0)
		digits[--first] = take_digit(&magnitude, DIGIT_BASE, is_narrow);

	int weight = scaled == 0 ? 0 : (end - first) - (scale + DIGIT_PLACES - 1) / DIGIT_PLACES - 1;

	while (end > first && digits[end - 1] == 0)
		end--;

	uint16 *words = (uint16 *) VARDATA(target);

	SET_VARSIZE(target, VARHDRSZ + (1 + end - first) * sizeof(uint16));
	*words++ = FORMAT_SHORT | (scaled < 0 ? SHORT_NEGATIVE : 0) | (scale << SHORT_SCALE_SHIFT) |
			   (weight & (SHORT_WEIGHT_NEGATIVE | SHORT_WEIGHT_MASK));
	while (first < end)
		*words++ = digits[first++];
	return PointerGetDatum(target);
}

/* Into DECIMAL_KEY_SIZE aligned bytes. */
Datum
sp_decimal_write(void *target, int64 scaled, int scale)
{
	return write_numeric(target, scaled, scale, true);
}

/* The same bytes as the server makes for this value and display scale, which must be below 64. */
Datum
sp_decimal_to_numeric(int128 scaled, int scale)
{
	void *target = palloc(VARHDRSZ + (1 + MAX_DIGITS) * sizeof(uint16));

	return scaled == (int64) scaled ? sp_decimal_write(target, (int64) scaled, scale)
									: write_numeric(target, scaled, scale, false);
}
