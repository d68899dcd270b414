/*
 * The one definition of each kernel, in loops that the compiler vectorises.
 *
 * Include it once in a file, after defining KERNEL_TARGET (a function attribute), KERNEL_BYTES
 * (the register size), KERNEL_TABLE and KERNEL_NAME.
 */
#include <float.h>
#include <math.h>

#include "vector/kernels.h"

KERNEL_TARGET static void
pack(const uint64 *restrict values, int count, int width, uint64 *restrict words)
{
	for (int first = 0, bit = 0; first < count && width > 0; first += PACK_LANES, bit += width)
	{
		uint64 *target = words + (Size) (bit / 64) * PACK_LANES;
		int shift = bit % 64;

		for (int lane = 0; lane < PACK_LANES; lane++)
			target[lane] |= values[first + lane] << shift;
		if (shift + width > 64)
			for (int lane = 0; lane < PACK_LANES; lane++)
				target[PACK_LANES + lane] |= values[first + lane] >> (64 - shift);
	}
}

/* One register of packed words. */
typedef uint64 Lanes __attribute__((vector_size(KERNEL_BYTES), aligned(sizeof(uint64))));

#define LANE_GROUPS ((int) (PACK_LANES * sizeof(uint64) / KERNEL_BYTES))

KERNEL_TARGET static pg_attribute_always_inline void
unpack_lanes(const Lanes *words, int count, int width, uint64 base, uint64 step, Lanes *keys)
{
	uint64 mask = ~UINT64CONST(0) >> (64 - width);

	for (int first = 0, bit = 0; first < count; first += PACK_LANES, bit += width)
	{
		const Lanes *source = words + (Size) (bit / 64) * LANE_GROUPS;
		int shift = bit % 64;

		/* Without a spill, the second word's bits land above the mask; no branch is needed. */
		const Lanes *spill = shift + width > 64 ? source + LANE_GROUPS : source;

		for (int group = 0; group < LANE_GROUPS; group++)
		{
			Lanes bits = (source[group] >> shift) | ((spill[group] << 1) << (63 - shift));

			*keys++ = (bits & mask) * step + base;
		}
	}
}

KERNEL_TARGET static void
unpack(const uint64 *words, int count, int width, int64 base, int64 step, int64 *keys)
{
	if (width == 0)
		for (int row = 0; row < count; row++)
			keys[row] = base;
	else if (step == 1)
		unpack_lanes((const Lanes *) words, count, width, base, 1, (Lanes *) keys);
	else
		unpack_lanes((const Lanes *) words, count, width, base, step, (Lanes *) keys);
}

KERNEL_TARGET static void
look_up(int64 *restrict codes, int count, const int64 *restrict dictionary)
{
	for (int row = 0; row < count; row++)
		codes[row] = dictionary[codes[row]];
}

KERNEL_TARGET static void
match_range(const int64 *keys, int count, int64 low, int64 high, RowMask *matches)
{
	uint64 span = (uint64) high - (uint64) low;

	for (int word = 0; word < WORDS_FOR_ROWS(count); word++, keys += 64)
	{
		uint64 bits = 0;

		for (uint64 row = 0; row < 64; row++)
			bits |= (uint64) ((uint64) keys[row] - (uint64) low <= span) << row;
		matches->words[word] |= bits;
	}
}

KERNEL_TARGET static void
match_codes(const int64 *codes, int count, uint64 code_bits, RowMask *matches)
{
	for (int word = 0; word < WORDS_FOR_ROWS(count); word++, codes += 64)
	{
		uint64 bits = 0;

		for (uint64 row = 0; row < 64; row++)
			bits |= ((code_bits >> ((uint64) codes[row] & 63)) & 1) << row;
		matches->words[word] |= bits;
	}
}

KERNEL_TARGET static int
count_rows(const RowMask *rows)
{
	int count = 0;

	for (int word = 0; word < MASK_WORDS; word++)
		count += __builtin_popcountll(rows->words[word]);
	return count;
}

/* The halves are summed apart, so that neither total can overflow. */
KERNEL_TARGET static int128
sum(const int64 *keys, const RowMask *rows)
{
	uint64 lower = 0;
	int64 upper = 0;

	for (int word = 0; word < MASK_WORDS; word++, keys += 64)
	{
		uint64 bits = rows->words[word];

		if (bits == 0)
			continue;
		for (uint64 row = 0; row < 64; row++)
		{
			int64 key = keys[row] & -(int64) ((bits >> row) & 1);

			lower += (uint64) key & PG_UINT32_MAX;
			upper += key >> 32;
		}
	}
	return (int128) upper * (INT64CONST(1) << 32) + lower;
}

KERNEL_TARGET static void
extremes(const int64 *keys, const RowMask *rows, int64 *low, int64 *high)
{
	int64 lowest = PG_INT64_MAX;
	int64 highest = PG_INT64_MIN;

	for (int word = 0; word < MASK_WORDS; word++, keys += 64)
	{
		uint64 bits = rows->words[word];

		if (bits == 0)
			continue;
		for (uint64 row = 0; row < 64; row++)
		{
			int64 keep = -(int64) ((bits >> row) & 1);
			int64 for_low = (keys[row] & keep) | (PG_INT64_MAX & ~keep);
			int64 for_high = (keys[row] & keep) | (PG_INT64_MIN & ~keep);

			lowest = Min(lowest, for_low);
			highest = Max(highest, for_high);
		}
	}
	*low = lowest;
	*high = highest;
}

KERNEL_TARGET static void
add_scaled(const int64 *left, int64 left_factor, const int64 *right, int64 right_factor, int count,
		   int64 *restrict result)
{
	for (int row = 0; row < count; row++)
		result[row] =
			(int64) ((uint64) left[row] * left_factor + (uint64) right[row] * right_factor);
}

KERNEL_TARGET static void
multiply(const int64 *left, const int64 *right, int count, int64 *restrict result)
{
	for (int row = 0; row < count; row++)
		result[row] = (int64) ((uint64) left[row] * (uint64) right[row]);
}

KERNEL_TARGET static void
divide_keys(const int64 *keys, int count, double divisor, double *restrict result)
{
	for (int row = 0; row < count; row++)
		result[row] = (double) keys[row] / divisor;
}

KERNEL_TARGET static bool
calculate(Operation operation, const double *left, const double *right, int count,
		  double *restrict result)
{
	int64 unusual = 0;

	if (operation == OPERATION_ADD)
		for (int row = 0; row < count; row++)
			result[row] = left[row] + right[row];
	else if (operation == OPERATION_SUBTRACT)
		for (int row = 0; row < count; row++)
			result[row] = left[row] - right[row];
	else if (operation == OPERATION_MULTIPLY)
		for (int row = 0; row < count; row++)
			result[row] = left[row] * right[row];
	else
		for (int row = 0; row < count; row++)
			result[row] = left[row] / right[row];

	for (int row = 0; row < count; row++)
		unusual += !(fabs(result[row]) <= DBL_MAX);
	for (int row = 0; row < count && operation >= OPERATION_MULTIPLY; row++)
		unusual += (result[row] == 0) & (left[row] != 0) & (right[row] != 0);
	return unusual == 0;
}

const Kernels KERNEL_TABLE = {
	.name = KERNEL_NAME,
	.pack = pack,
	.unpack = unpack,
	.look_up = look_up,
	.match_range = match_range,
	.match_codes = match_codes,
	.count_rows = count_rows,
	.sum = sum,
	.extremes = extremes,
	.add_scaled = add_scaled,
	.multiply = multiply,
	.divide_keys = divide_keys,
	.calculate = calculate,
};
