/* Recognising comparisons, and testing single values against their constants. */
#include "compat.h"

#include "access/nbtree.h"
#include "catalog/pg_opfamily.h"
#include "catalog/pg_type.h"
#include "pgtime.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"
#include "utils/typcache.h"

#include "vector/comparison.h"

/* No change of a time zone's offset has been larger than one day. */
#define CLOCK_CHANGE_MARGIN (2 * USECS_PER_DAY)

/* InvalidStrategy if the family has none for it. "<>" is replaced by "=", and negated. */
StrategyNumber
sp_operator_strategy(Oid *operator_id, Oid family, bool *negated)
{
	int strategy = get_op_opfamily_strategy(*operator_id, family);

	*negated = strategy == InvalidStrategy;
	if (!*negated)
		return strategy;
	*operator_id = get_negator(*operator_id);
	return get_op_opfamily_strategy(*operator_id, family) == BTEqualStrategyNumber
			   ? BTEqualStrategyNumber
			   : InvalidStrategy;
}

static bool
find_strategy(Comparison *comparison, Oid operator_id, Oid family)
{
	int strategy = sp_operator_strategy(&operator_id, family, &comparison->negated);

	if (strategy == InvalidStrategy)
		return false;
	get_op_opfamily_properties(operator_id, family, false, &strategy, &comparison->left_type,
							   &comparison->right_type);
	comparison->strategy = strategy;

	Oid compare =
		get_opfamily_proc(family, comparison->left_type, comparison->right_type, BTORDER_PROC);

	if (!OidIsValid(compare))
		return false;
	fmgr_info(compare, &comparison->compare);
	return true;
}

static bool
bytes_decide(const Comparison *comparison)
{
	Oid collation = comparison->collation;

	if (comparison->type->byte_order == BYTES_NONE ||
		comparison->left_type != comparison->right_type)
		return false;
	if (!OidIsValid(comparison->type->collation))
		return true;
	return comparison->strategy == BTEqualStrategyNumber ? get_collation_isdeterministic(collation)
														 : sp_collation_is_c(collation);
}

/* For "cast(column) operator constant". NULL unless the operator follows the column's order. */
Comparison *
sp_comparison_create(const ColumnType *type, Oid cast, Oid operator_id, Oid collation)
{
	Comparison *comparison = palloc0(sizeof(Comparison));
	Oid family = type->family;

	/* An undetermined collation is an error that the server's evaluator must raise. */
	if (type->compare == NULL || (OidIsValid(type->collation) && !OidIsValid(collation)))
		return NULL;
	if (OidIsValid(cast))
	{
		fmgr_info(cast, &comparison->cast);
		family = lookup_type_cache(get_func_rettype(cast), TYPECACHE_BTREE_OPFAMILY)->btree_opf;
	}
	comparison->type = type;
	comparison->collation = collation;

	if (find_strategy(comparison, operator_id, family))
	{
		comparison->by_bytes = bytes_decide(comparison);
		comparison->by_ordering = type->ordering != 0 && collation == type->collation;
	}
	else if (family == TEXT_BTREE_FAM_OID &&
			 find_strategy(comparison, operator_id, TEXT_PATTERN_BTREE_FAM_OID))
		comparison->by_bytes = type->byte_order == BYTES_VARIABLE;
	else
		return NULL;
	return comparison;
}

typedef struct ConstantOrder
{
	FmgrInfo compare;
	Oid collation;
} ConstantOrder;

static int
compare_constants(const void *left, const void *right, void *argument)
{
	ConstantOrder *order = argument;

	return DatumGetInt32(FunctionCall2Coll(&order->compare, order->collation, *(const Datum *) left,
										   *(const Datum *) right));
}

static int
compare_strings(const void *left, const void *right, void *argument)
{
	return sp_compare_bytes(*(const Bytes *) left, *(const Bytes *) right);
}

static void
sort_constants(Comparison *comparison)
{
	ConstantOrder order = {.collation = comparison->collation};
	Oid family = comparison->type->family;
	Oid type = comparison->right_type;

	if (OidIsValid(comparison->cast.fn_oid))
		family = lookup_type_cache(type, TYPECACHE_BTREE_OPFAMILY)->btree_opf;
	fmgr_info(get_opfamily_proc(family, type, type, BTORDER_PROC), &order.compare);
	qsort_interruptible(comparison->constants, comparison->count, sizeof(Datum), compare_constants,
						&order);
}

static void
take_list(Comparison *comparison, ArrayType *array)
{
	int16 length;
	bool by_value;
	char alignment;
	bool *nulls;
	int count;

	get_typlenbyvalalign(ARR_ELEMTYPE(array), &length, &by_value, &alignment);
	deconstruct_array(array, ARR_ELEMTYPE(array), length, by_value, alignment,
					  &comparison->constants, &nulls, &count);
	for (int index = 0; index < count; index++)
		if (!nulls[index])
			comparison->constants[comparison->count++] = comparison->constants[index];

	comparison->always = comparison->negated && count == 0;
	comparison->never = comparison->negated ? comparison->count < count : comparison->count == 0;
	if (!comparison->by_bytes || comparison->by_ordering)
		sort_constants(comparison);
}

/* Local times are out of order around a clock change: 02:30 can be later than 03:00. */
static bool
is_near_clock_change(TimestampTz moment)
{
	if (TIMESTAMP_NOT_FINITE(moment))
		return false;

	pg_time_t earliest = timestamptz_to_time_t(moment - CLOCK_CHANGE_MARGIN);
	pg_time_t change;
	long offset_before;
	long offset_after;
	int summer_before;
	int summer_after;
	int found = pg_next_dst_boundary(&earliest, &offset_before, &summer_before, &change,
									 &offset_after, &summer_after, session_timezone);

	return found < 0 ||
		   (found > 0 && change <= timestamptz_to_time_t(moment + CLOCK_CHANGE_MARGIN));
}

/* Take the operand's value. All that follows from it lives in the current memory context. */
void
sp_comparison_bind(Comparison *comparison, Datum operand, bool is_null)
{
	comparison->memory = CurrentMemoryContext;
	comparison->never = is_null;
	comparison->always = false;
	comparison->count = 0;
	comparison->margin = 0;
	comparison->key_ranges = NIL;
	comparison->memo = (Memo){0};
	if (is_null)
		return;

	if (comparison->is_list)
		take_list(comparison, DatumGetArrayTypeP(operand));
	else
	{
		bool is_varlena = get_typlen(comparison->right_type) == -1;

		comparison->constants = palloc(sizeof(Datum));
		comparison->constants[comparison->count++] =
			is_varlena ? PointerGetDatum(PG_DETOAST_DATUM(operand)) : operand;
		if (comparison->left_type == TIMESTAMPOID && comparison->right_type == TIMESTAMPTZOID &&
			is_near_clock_change(DatumGetTimestampTz(operand)))
			comparison->margin = CLOCK_CHANGE_MARGIN;
	}

	if (!comparison->by_bytes)
		return;
	comparison->strings = palloc(comparison->count * sizeof(Bytes));
	for (int index = 0; index < comparison->count; index++)
		comparison->strings[index] =
			sp_ordered_bytes(comparison->type, comparison->constants[index]);
	qsort_interruptible(comparison->strings, comparison->count, sizeof(Bytes), compare_strings,
						NULL);
}

/* How a value of the column sorts against one of the constants. */
int
sp_comparison_order(Comparison *comparison, Datum value, int constant)
{
	if (OidIsValid(comparison->cast.fn_oid))
		value = FunctionCall1(&comparison->cast, value);
	return DatumGetInt32(FunctionCall2Coll(&comparison->compare, comparison->collation, value,
										   comparison->constants[constant]));
}

/* For a value that is not NULL. */
bool
sp_comparison_holds(Comparison *comparison, Datum value)
{
	Bytes bytes = comparison->by_bytes ? sp_ordered_bytes(comparison->type, value) : (Bytes){0};
	int low = 0;
	int high = comparison->count;
	int order = 1;

	while (low < high && order != 0)
	{
		int middle = (low + high) / 2;

		order = comparison->by_bytes ? sp_compare_bytes(bytes, comparison->strings[middle])
									 : sp_comparison_order(comparison, value, middle);
		if (order < 0)
			high = middle;
		else
			low = middle + 1;
	}
	return sp_strategy_holds(comparison->strategy, order) != comparison->negated;
}

/* A MemoResult for each entry of the dictionary. */
uint8 *
sp_memo_results(Memo *memo, const Dictionary *dictionary, MemoryContext memory)
{
	if (memo->serial == dictionary->serial)
		return memo->results;
	if (memo->capacity < dictionary->count)
	{
		memo->capacity = Max(dictionary->count, 2 * memo->capacity);
		memo->results = MemoryContextAlloc(memory, memo->capacity);
	}
	memset(memo->results, MEMO_UNKNOWN, dictionary->count);
	memo->serial = dictionary->serial;
	return memo->results;
}
