/*
 * For how many of some rows is a predicate true? NONE and ALL are proofs, and SOME is the answer
 * whenever there is none. See README.md beside this.
 */
#include "compat.h"

#include "prune/pruner.h"

typedef enum BoundKind
{
	BOUND_BYTES,
	BOUND_VALUES
} BoundKind;

static Share
invert(Share share)
{
	return (Share) (SHARE_ALL - share);
}

static int64
clamp_key(int128 key)
{
	return (int64) Max(Min(key, PG_INT64_MAX), PG_INT64_MIN);
}

static Share
judge_keys(Comparison *comparison, const Zone *zone)
{
	const KeyRanges *ranges = sp_comparison_key_ranges(comparison, zone->space);
	int64 low = clamp_key((int128) zone->low - comparison->margin);
	int64 high = clamp_key((int128) zone->high + comparison->margin);
	int index = sp_key_ranges_seek(ranges, low);

	if (index == ranges->count || ranges->ranges[index].low > high)
		return SHARE_NONE;
	return ranges->ranges[index].low <= low && ranges->ranges[index].high >= high ? SHARE_ALL
																				  : SHARE_SOME;
}

static int
order_of_lower(Comparison *comparison, const Zone *zone, BoundKind kind, int constant)
{
	return kind == BOUND_BYTES ? sp_compare_bytes(zone->first, comparison->strings[constant])
							   : sp_comparison_order(comparison, zone->minimum, constant);
}

static int
order_of_upper(Comparison *comparison, const Zone *zone, BoundKind kind, int constant)
{
	return kind == BOUND_BYTES ? sp_zone_compare_last(zone, comparison->strings[constant])
							   : sp_comparison_order(comparison, zone->maximum, constant);
}

static Share
judge_bounds(Comparison *comparison, const Zone *zone, BoundKind kind)
{
	int constant = 0;

	/* Of a sorted list, the first constant that is not below the lower bound decides. */
	for (int end = comparison->count - 1; constant < end;)
	{
		int middle = (constant + end) / 2;

		if (order_of_lower(comparison, zone, kind, middle) > 0)
			constant = middle + 1;
		else
			end = middle;
	}

	int lower = order_of_lower(comparison, zone, kind, constant);
	int upper = order_of_upper(comparison, zone, kind, constant);
	bool lower_holds = sp_strategy_holds(comparison->strategy, lower);
	bool upper_holds = sp_strategy_holds(comparison->strategy, upper);

	if (lower_holds && upper_holds)
		return SHARE_ALL;
	return lower_holds || upper_holds || (lower < 0 && upper > 0) ? SHARE_SOME : SHARE_NONE;
}

/* Among the rows that are not NULL, and ignoring negation. */
static Share
judge_values(Comparison *comparison, const Zone *zone)
{
	Share share = SHARE_SOME;

	if (zone->space.form != KEY_NONE)
		return judge_keys(comparison, zone);
	if (zone->has_bytes && comparison->by_bytes)
		share = judge_bounds(comparison, zone, BOUND_BYTES);
	if (share == SHARE_SOME && zone->has_values && comparison->by_ordering)
		share = judge_bounds(comparison, zone, BOUND_VALUES);
	return share;
}

static Share
judge_comparison(Predicate *predicate, ZoneSource zones)
{
	Comparison *comparison = predicate->comparison;

	if (comparison->never || comparison->always)
		return comparison->always ? SHARE_ALL : SHARE_NONE;

	const Zone *zone = zones.zone(zones.argument, predicate->column);

	if (!zone->known)
		return SHARE_SOME;
	if (sp_zone_is_all_null(zone))
		return SHARE_NONE;

	Share share = judge_values(comparison, zone);

	if (comparison->negated)
		share = invert(share);
	return zone->null_count > 0 ? Min(share, SHARE_SOME) : share;
}

static Share
judge_null_test(const Zone *zone)
{
	if (zone->known && zone->null_count == 0)
		return SHARE_NONE;
	return zone->known && sp_zone_is_all_null(zone) ? SHARE_ALL : SHARE_SOME;
}

/* One decisive child decides: NONE for AND, ALL for OR. */
static Share
judge_junction(List *children, ZoneSource zones, Share decisive)
{
	Share result = invert(decisive);
	ListCell *cell;

	check_stack_depth();
	foreach(cell, children)
	{
		Share share = sp_prune(lfirst(cell), zones);

		if (share == decisive)
			return share;
		if (share == SHARE_SOME)
			result = share;
	}
	return result;
}

Share
sp_prune(Predicate *predicate, ZoneSource zones)
{
	const Operand *operand = &predicate->operand;

	switch (predicate->kind)
	{
		case PREDICATE_AND:
			return judge_junction(predicate->children, zones, SHARE_NONE);
		case PREDICATE_OR:
			return judge_junction(predicate->children, zones, SHARE_ALL);
		case PREDICATE_NOT_TRUE:
			return invert(judge_junction(predicate->children, zones, SHARE_ALL));
		case PREDICATE_IS_NULL:
			return judge_null_test(zones.zone(zones.argument, predicate->column));
		case PREDICATE_COMPARISON:
			return operand->ready ? judge_comparison(predicate, zones) : SHARE_SOME;
		case PREDICATE_OPERAND:
			if (operand->ready)
				return !operand->is_null && DatumGetBool(operand->value) ? SHARE_ALL : SHARE_NONE;
			break;
		case PREDICATE_SIGN:
		case PREDICATE_OPAQUE:
			break;
	}
	return SHARE_SOME;
}

static const Zone *
zone_at_cursor(void *cursor, int column)
{
	return sp_cursor_zone(cursor, column);
}

/* The zones of whichever entry the cursor is at. */
ZoneSource
sp_zones_at_cursor(DirectoryCursor *cursor)
{
	return (ZoneSource){zone_at_cursor, cursor};
}
