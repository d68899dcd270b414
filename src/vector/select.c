/* Running predicates on batches. Nothing here can raise a user-visible error. */
#include "compat.h"

#include "vector/kernels.h"
#include "vector/predicate.h"

static int
first_code_from(const Vector *vector, int128 key)
{
	int low = 0;
	int high = vector->key_dictionary_count;

	while (low < high)
	{
		int middle = (low + high) / 2;

		if (vector->key_dictionary[middle] < key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* A sorted dictionary turns a range of keys into a range of codes. */
static void
match_range(const Vector *vector, KeyRange range, RowMask *matches)
{
	if (vector->kind == VECTOR_KEY_CODES)
		range = (KeyRange){first_code_from(vector, range.low),
						   first_code_from(vector, (int128) range.high + 1) - 1};
	if (range.low <= range.high)
		sp_kernels->match_range(vector->keys, vector->count, range.low, range.high, matches);
}

static inline bool
contains(const KeyRanges *ranges, int64 key)
{
	if (key < ranges->ranges[0].low || key > ranges->ranges[ranges->count - 1].high)
		return false;
	if (ranges->bitmap != NULL)
		return sp_bit_test(ranges->bitmap, (uint64) key - ranges->ranges[0].low);
	return ranges->ranges[sp_key_ranges_seek(ranges, key)].low <= key;
}

static void
match_keys(Comparison *comparison, Vector *vector, const RowMask *rows, RowMask *matches)
{
	const KeyRanges *ranges = sp_comparison_key_ranges(comparison, vector->space);
	int first = sp_key_ranges_seek(ranges, vector->low);
	int last = Min(sp_key_ranges_seek(ranges, vector->high), ranges->count - 1);
	uint16 listed[VECTOR_ROWS];

	if (last - first < MAX_RANGE_PASSES)
	{
		for (int index = first; index <= last; index++)
			match_range(vector, ranges->ranges[index], matches);
		return;
	}

	sp_vector_make_keys(vector);
	for (int index = sp_mask_rows(rows, listed) - 1; index >= 0; index--)
		matches->words[listed[index] / 64] |= (uint64) contains(ranges, vector->keys[listed[index]])
											  << (listed[index] % 64);
}

static inline bool
code_matches(Comparison *comparison, Dictionary *dictionary, uint8 *results, int64 code)
{
	if (unlikely(results[code] == MEMO_UNKNOWN))
		results[code] = sp_comparison_holds(comparison, sp_dictionary_value(dictionary, code))
							? MEMO_TRUE
							: MEMO_FALSE;
	return results[code] == MEMO_TRUE;
}

/* Each distinct value is compared once in a chunk. */
static void
match_codes(Comparison *comparison, Vector *vector, const RowMask *rows, RowMask *matches)
{
	Dictionary *dictionary = vector->dictionary;
	uint8 *results = sp_memo_results(&comparison->memo, dictionary, comparison->memory);

	if (dictionary->count <= 64)
	{
		uint64 code_bits = 0;

		for (int code = 0; code < dictionary->count; code++)
			code_bits |= (uint64) code_matches(comparison, dictionary, results, code) << code;
		sp_kernels->match_codes(vector->keys, vector->count, code_bits, matches);
		return;
	}

	for (int word = 0; word < MASK_WORDS; word++)
	{
		uint64 found = 0;

		for (uint64 bits = rows->words[word]; bits != 0; bits &= bits - 1)
		{
			int bit = __builtin_ctzll(bits);
			int64 code = vector->keys[word * 64 + bit];

			found |= (uint64) code_matches(comparison, dictionary, results, code) << bit;
		}
		matches->words[word] = found;
	}
}

static void
match_values(Comparison *comparison, Vector *vector, const RowMask *rows, RowMask *matches)
{
	uint16 listed[VECTOR_ROWS];
	int count = sp_mask_rows(rows, listed);

	for (int index = 0; index < count; index++)
		if (sp_comparison_holds(comparison, sp_vector_value(vector, listed[index])))
			sp_bit_set(matches->words, listed[index]);
}

static void
select_by_comparison(Predicate *predicate, Batch *batch, RowMask *rows)
{
	Comparison *comparison = predicate->comparison;
	RowMask matches = {0};

	if (comparison->never)
		*rows = matches;
	if (comparison->never || comparison->always)
		return;

	Vector *vector = batch->column(batch, predicate->column);

	sp_mask_intersect(rows, &vector->present);
	if (comparison->margin == 0 && sp_has_ordered_keys(vector->type) &&
		(vector->kind == VECTOR_KEY_CODES || sp_vector_make_keys(vector)))
	{
		match_keys(comparison, vector, rows, &matches);
		if (comparison->negated)
		{
			sp_mask_subtract(rows, &matches);
			return;
		}
	}
	else if (vector->kind == VECTOR_VALUE_CODES)
		match_codes(comparison, vector, rows, &matches);
	else
		match_values(comparison, vector, rows, &matches);
	sp_mask_intersect(rows, &matches);
}

static bool
select_by_sign(Predicate *predicate, Batch *batch, RowMask *rows)
{
	Vector *difference = sp_arithmetic_run(predicate->difference, batch);
	KeyRange zero = {0, 0};
	RowMask matches = {0};

	if (difference == NULL || !sp_vector_make_keys(difference))
		return false;
	if (difference->space.form == KEY_FLOAT8)
		zero = (KeyRange){sp_key_from_float8(Float8GetDatum(-0.0)),
						  sp_key_from_float8(Float8GetDatum(0.0))};

	bool takes_zero = sp_strategy_holds(predicate->strategy, 0);
	KeyRange range = takes_zero ? zero : (KeyRange){zero.high + 1, zero.low - 1};

	if (sp_strategy_holds(predicate->strategy, -1))
		range.low = PG_INT64_MIN;
	if (sp_strategy_holds(predicate->strategy, 1))
		range.high = PG_INT64_MAX;
	match_range(difference, range, &matches);
	sp_mask_intersect(rows, &difference->present);
	(predicate->negated ? sp_mask_subtract : sp_mask_intersect)(rows, &matches);
	return true;
}

/* Clear the rows for which any of the predicates is true. */
static bool
reject_any(List *predicates, Batch *batch, RowMask *rows)
{
	RowMask rejected = *rows;
	ListCell *cell;

	foreach(cell, predicates)
	{
		RowMask matches = rejected;

		if (!sp_predicate_select(lfirst(cell), batch, &matches))
			return false;
		sp_mask_subtract(&rejected, &matches);
	}
	*rows = rejected;
	return true;
}

/*
 * Clear the rows for which a runnable predicate is not true. False means that some arithmetic might
 * overflow in this batch, so that the rows which are left still need the server's evaluator.
 */
bool
sp_predicate_select(Predicate *predicate, Batch *batch, RowMask *rows)
{
	RowMask rejected = *rows;
	bool is_decided = true;
	ListCell *cell;

	check_stack_depth();
	if (sp_mask_is_empty(rows))
		return true;
	switch (predicate->kind)
	{
		case PREDICATE_AND:
			foreach(cell, predicate->children)
				is_decided &= sp_predicate_select(lfirst(cell), batch, rows);
			break;
		case PREDICATE_OR:
			is_decided = reject_any(predicate->children, batch, &rejected);
			if (is_decided)
				sp_mask_subtract(rows, &rejected);
			break;
		case PREDICATE_NOT_TRUE:
			return reject_any(predicate->children, batch, rows);
		case PREDICATE_IS_NULL:
			sp_mask_subtract(rows, &batch->column(batch, predicate->column)->present);
			break;
		case PREDICATE_COMPARISON:
			select_by_comparison(predicate, batch, rows);
			break;
		case PREDICATE_SIGN:
			return select_by_sign(predicate, batch, rows);
		case PREDICATE_OPERAND:
			if (predicate->operand.is_null || !DatumGetBool(predicate->operand.value))
				sp_mask_fill(rows, 0);
			break;
		case PREDICATE_OPAQUE:
			elog(ERROR, "an opaque predicate cannot run on a batch");
	}
	return is_decided;
}
