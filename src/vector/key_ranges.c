/*
 * Translating a comparison into ranges of keys.
 *
 * Across types, the ends of a range are found by bisection with the server's own comparison
 * function, so its rules for rounding, overflow, NaN and time zones are not restated here.
 */
#include "compat.h"

#include "catalog/pg_type.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "vector/comparison.h"

/* A bitmap is made if it is this small, or no larger than the ranges themselves. */
#define SMALL_BITMAP_BITS (UINT64CONST(1) << 21)
#define BITS_PER_RANGE (sizeof(KeyRange) * BITS_PER_BYTE)

/* Every key that a space can hold. Dates and times keep infinities apart from the finite ones. */
typedef struct Domain
{
	KeyRange searched;
	KeyRange ends; /* what the two ends of searched stand for */
} Domain;

static Domain
domain_of(const ColumnType *type, KeySpace space)
{
	int64 largest = type->by_value ? PG_INT64_MAX >> (64 - 8 * type->length) : PG_INT64_MAX;
	KeyRange all = {-largest - 1, largest};

	if (space.form == KEY_SCALED_FLOAT4 || space.form == KEY_SCALED_FLOAT8)
		all = (KeyRange){-MAX_SCALED_FLOAT, MAX_SCALED_FLOAT};
	if (type->base_type == DATEOID)
		return (Domain){{DATETIME_MIN_JULIAN - POSTGRES_EPOCH_JDATE - 1,
						 DATE_END_JULIAN - POSTGRES_EPOCH_JDATE},
						all};
	if (type->base_type == TIMESTAMPOID || type->base_type == TIMESTAMPTZOID)
		return (Domain){{MIN_TIMESTAMP - 1, END_TIMESTAMP}, all};
	return (Domain){all, all};
}

static int64
key_at(const Domain *domain, int128 position)
{
	if (position == domain->searched.low)
		return domain->ends.low;
	return position == domain->searched.high ? domain->ends.high : (int64) position;
}

/* The first key that sorts after the constant, or at it too; past the domain if there is none. */
static int128
bisect(Comparison *comparison, KeySpace space, int constant, bool inclusive)
{
	Domain domain = domain_of(comparison->type, space);
	int128 low = domain.searched.low;
	int128 high = (int128) domain.searched.high + 1;

	while (low < high)
	{
		int128 middle = low + (high - low) / 2;
		int order = sp_comparison_order(comparison, sp_key_to_datum(space, key_at(&domain, middle)),
										constant);

		if (order > 0 || (inclusive && order == 0))
			high = middle;
		else
			low = middle + 1;
	}
	return low > domain.searched.high ? (int128) domain.ends.high + 1 : key_at(&domain, low);
}

static bool
is_integer(Oid type)
{
	return type == INT2OID || type == INT4OID || type == INT8OID;
}

/* The one key that equals the constant, where that is plain to see. */
static bool
find_exact_key(const Comparison *comparison, KeySpace space, Datum constant, int128 *key)
{
	Oid column = comparison->type->base_type;
	Oid type = comparison->right_type;
	int64 scaled;
	int scale;

	if (is_integer(column) && is_integer(type))
		*key = sp_key_from_datum(KEY_INTEGER,
								 type == INT2OID   ? 2
								 : type == INT4OID ? 4
												   : 8,
								 constant);
	else if (space.form == KEY_INTEGER && column == type)
		*key = sp_key_from_datum(KEY_INTEGER, comparison->type->length, constant);
	else if (type == NUMERICOID && sp_decimal_from_numeric(constant, &scaled, &scale) &&
			 scale <= space.scale)
		*key = (int128) scaled * sp_powers_of_ten[space.scale - scale];
	else
		return false;
	return true;
}

static void
add_range(KeyRanges *ranges, int128 low, int128 high)
{
	KeyRange *next = &ranges->ranges[ranges->count];

	low = Max(low, PG_INT64_MIN);
	high = Min(high, PG_INT64_MAX);
	if (low > high)
		return;
	if (ranges->count > 0 && low <= (int128) next[-1].high + 1)
		next[-1].high = (int64) high;
	else
		ranges->ranges[ranges->count++] = (KeyRange){(int64) low, (int64) high};
}

static void
add_constant(Comparison *comparison, KeyRanges *ranges, int constant)
{
	StrategyNumber strategy = comparison->strategy;
	bool has_start = !sp_strategy_holds(strategy, -1);
	bool has_end = !sp_strategy_holds(strategy, 1);
	bool takes_equal = sp_strategy_holds(strategy, 0);
	int128 low = PG_INT64_MIN;
	int128 high = PG_INT64_MAX;
	int128 key;
	bool exact = find_exact_key(comparison, ranges->space, comparison->constants[constant], &key);

	if (has_start)
		low = exact ? key + !takes_equal : bisect(comparison, ranges->space, constant, takes_equal);
	if (has_end)
		high = exact ? key - !takes_equal
					 : bisect(comparison, ranges->space, constant, !takes_equal) - 1;
	add_range(ranges, low, high);
}

static const uint64 *
make_bitmap(const KeyRanges *ranges, MemoryContext memory)
{
	if (ranges->count <= MAX_RANGE_PASSES)
		return NULL;

	uint64 first = ranges->ranges[0].low;
	uint64 span = ranges->ranges[ranges->count - 1].high - first;

	if (span >= Min(Max(SMALL_BITMAP_BITS, (uint64) ranges->count * BITS_PER_RANGE), PG_UINT32_MAX))
		return NULL;

	uint64 *bitmap = MemoryContextAllocZero(memory, WORDS_FOR_ROWS(span + 1) * sizeof(uint64));

	for (const KeyRange *range = ranges->ranges; range < ranges->ranges + ranges->count; range++)
		for (uint64 bit = range->low - first; bit <= range->high - first; bit++)
			sp_bit_set(bitmap, bit);
	return bitmap;
}

/* Ignores negation. The result lasts until the comparison is bound again. */
const KeyRanges *
sp_comparison_key_ranges(Comparison *comparison, KeySpace space)
{
	ListCell *cell;

	foreach(cell, comparison->key_ranges)
		if (sp_key_spaces_equal(((KeyRanges *) lfirst(cell))->space, space))
			return lfirst(cell);

	MemoryContext scratch =
		AllocSetContextCreate(comparison->memory, "snowprune key ranges", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	KeyRanges *ranges = MemoryContextAllocHuge(
		comparison->memory, offsetof(KeyRanges, ranges) + comparison->count * sizeof(KeyRange));

	ranges->space = space;
	ranges->count = 0;
	for (int constant = 0; constant < comparison->count; constant++)
	{
		CHECK_FOR_INTERRUPTS();
		add_constant(comparison, ranges, constant);
		MemoryContextReset(scratch);
	}
	ranges->bitmap = make_bitmap(ranges, comparison->memory);
	MemoryContextSwitchTo(comparison->memory);
	comparison->key_ranges = lappend(comparison->key_ranges, ranges);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	return ranges;
}
