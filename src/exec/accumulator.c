/*
 * Accumulators give the server's own results: the same display scale, floats added in row order,
 * and of equal extremes the one that its transition function would keep.
 */
#include "compat.h"

#include <math.h>

#include "catalog/pg_aggregate.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/float.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/numeric.h"
#include "utils/syscache.h"

#include "exec/accumulator.h"
#include "vector/kernels.h"

AccumulatorKind
sp_accumulator_kind(const Aggref *aggregate, bool *is_average)
{
	*is_average = false;
	switch (aggregate->aggfnoid)
	{
		case F_COUNT_:
		case F_COUNT_ANY:
			return ACCUMULATE_COUNT;
		case F_AVG_INT2:
		case F_AVG_INT4:
		case F_AVG_INT8:
		case F_AVG_NUMERIC:
			*is_average = true;
			return ACCUMULATE_EXACT_SUM;
		case F_SUM_INT2:
		case F_SUM_INT4:
		case F_SUM_INT8:
		case F_SUM_NUMERIC:
			return ACCUMULATE_EXACT_SUM;
		case F_AVG_FLOAT4:
		case F_AVG_FLOAT8:
			*is_average = true;
			return ACCUMULATE_FLOAT_SUM;
		case F_SUM_FLOAT4:
		case F_SUM_FLOAT8:
			return ACCUMULATE_FLOAT_SUM;
		default:
			break;
	}
	if (aggregate->aggfnoid >= FirstGenbkiObjectId)
		return ACCUMULATE_UNSUPPORTED;

	const char *name = get_func_name(aggregate->aggfnoid);

	if (strcmp(name, "min") == 0)
		return ACCUMULATE_MINIMUM;
	return strcmp(name, "max") == 0 ? ACCUMULATE_MAXIMUM : ACCUMULATE_UNSUPPORTED;
}

/* What it keeps goes into the current memory context. */
void
sp_accumulator_init(Accumulator *accumulator, const Aggref *aggregate)
{
	*accumulator = (Accumulator){
		.input_type = aggregate->aggstar ? InvalidOid : linitial_oid(aggregate->aggargtypes),
		.result_type = aggregate->aggtype,
		.collation = aggregate->inputcollid,
		.memory = CurrentMemoryContext,
	};
	accumulator->kind = sp_accumulator_kind(aggregate, &accumulator->is_average);
	get_typlenbyval(aggregate->aggtype, &accumulator->result_length, &accumulator->result_by_value);
	if (accumulator->kind == ACCUMULATE_MINIMUM || accumulator->kind == ACCUMULATE_MAXIMUM)
	{
		HeapTuple row = SearchSysCache1(AGGFNOID, ObjectIdGetDatum(aggregate->aggfnoid));

		fmgr_info(((Form_pg_aggregate) GETSTRUCT(row))->aggtransfn, &accumulator->choose);
		ReleaseSysCache(row);
	}
	sp_accumulator_reset(accumulator);
}

static void
forget_value(Accumulator *accumulator)
{
	if (accumulator->has_value && !accumulator->result_by_value)
		pfree(DatumGetPointer(accumulator->value));
	accumulator->has_value = false;
}

void
sp_accumulator_reset(Accumulator *accumulator)
{
	forget_value(accumulator);
	accumulator->count = 0;
	accumulator->scales_used = 0;
	memset(accumulator->sums, 0, sizeof(accumulator->sums));

	/* A sum starts from its first value, and adding to minus zero changes none. */
	accumulator->float_sum = accumulator->is_average ? 0.0 : -0.0;
}

static void
keep_value(Accumulator *accumulator, Datum value)
{
	if (accumulator->has_value && value == accumulator->value)
		return;

	MemoryContext caller = MemoryContextSwitchTo(accumulator->memory);

	value = datumCopy(value, accumulator->result_by_value, accumulator->result_length);
	forget_value(accumulator);
	accumulator->value = value;
	accumulator->has_value = true;
	MemoryContextSwitchTo(caller);
}

static void
offer_extreme(Accumulator *accumulator, Datum value)
{
	keep_value(accumulator, accumulator->has_value
								? FunctionCall2Coll(&accumulator->choose, accumulator->collation,
													accumulator->value, value)
								: value);
}

static void
add_exact(Accumulator *accumulator, int128 sum, int scale)
{
	accumulator->sums[scale] += sum;
	accumulator->scales_used |= 1U << scale;
}

static void
add_exact_value(Accumulator *accumulator, Datum value)
{
	int64 scaled;
	int scale;

	if (accumulator->input_type == INT2OID)
		add_exact(accumulator, DatumGetInt16(value), 0);
	else if (accumulator->input_type == INT4OID)
		add_exact(accumulator, DatumGetInt32(value), 0);
	else if (accumulator->input_type == INT8OID)
		add_exact(accumulator, DatumGetInt64(value), 0);
	else if (sp_decimal_from_numeric(value, &scaled, &scale))
		add_exact(accumulator, scaled, scale);
	else
		keep_value(accumulator, accumulator->has_value
									? DirectFunctionCall2(numeric_add, accumulator->value, value)
									: value);
}

static inline double
add_float(const Accumulator *accumulator, double sum, Datum value)
{
	if (accumulator->input_type == FLOAT8OID)
		return float8_pl(sum, DatumGetFloat8(value));
	if (accumulator->is_average)
		return float8_pl(sum, DatumGetFloat4(value));
	return float4_pl((float4) sum, DatumGetFloat4(value));
}

/* For a value that is not NULL. */
void
sp_accumulate_value(Accumulator *accumulator, Datum value)
{
	accumulator->count++;
	if (accumulator->kind == ACCUMULATE_EXACT_SUM)
		add_exact_value(accumulator, value);
	else if (accumulator->kind == ACCUMULATE_FLOAT_SUM)
		accumulator->float_sum = add_float(accumulator, accumulator->float_sum, value);
	else if (accumulator->kind != ACCUMULATE_COUNT)
		offer_extreme(accumulator, value);
}

/* The sum shows as many places as the row that shows most. */
static void
add_exact_keys(Accumulator *accumulator, const Vector *vector, const RowMask *rows)
{
	int128 sum = sp_kernels->sum(vector->keys, rows);
	int64 hidden = 0;
	int64 most_hidden;

	if (vector->scales_differ)
	{
		sp_kernels->extremes(vector->hidden_places, rows, &hidden, &most_hidden);
		sum /= sp_powers_of_ten[hidden];
	}
	add_exact(accumulator, sum, vector->space.scale - (int) hidden);
}

/* False if the sum is not finite; the server's checks then have to see each step. */
static bool
add_floats(Accumulator *accumulator, Vector *vector, const RowMask *rows)
{
	double scratch[VECTOR_ROWS];
	const double *values = sp_vector_doubles(vector, scratch);
	uint16 listed[VECTOR_ROWS];
	int count = sp_mask_rows(rows, listed);
	double sum = accumulator->float_sum;

	if (accumulator->result_type == FLOAT4OID)
		for (int index = 0; index < count; index++)
			sum = (float4) sum + (float4) values[listed[index]];
	else
		for (int index = 0; index < count; index++)
			sum += values[listed[index]];
	if (!isfinite(sum))
		return false;
	accumulator->float_sum = sum;
	return true;
}

/* Whether no value that prints differently equals this one: 0 has -0, and 1.0 has 1.00. */
static bool
is_unique_extreme(KeySpace space, bool scales_differ, int64 key)
{
	if (space.form != KEY_FLOAT4 && space.form != KEY_FLOAT8)
		return !scales_differ;

	Datum value = sp_key_to_datum(space, key);

	return (space.form == KEY_FLOAT4 ? DatumGetFloat4(value) : DatumGetFloat8(value)) != 0;
}

static bool
offer_extreme_key(Accumulator *accumulator, const Vector *vector, const RowMask *rows)
{
	int64 low;
	int64 high;

	sp_kernels->extremes(vector->keys, rows, &low, &high);

	int64 key = accumulator->kind == ACCUMULATE_MINIMUM ? low : high;

	if (!is_unique_extreme(vector->space, vector->scales_differ, key))
		return false;
	offer_extreme(accumulator, sp_key_to_datum(vector->space, key));
	return true;
}

static bool
accumulate_at_once(Accumulator *accumulator, Vector *vector, const RowMask *rows)
{
	if (accumulator->kind == ACCUMULATE_COUNT)
		return true;
	if (accumulator->kind == ACCUMULATE_FLOAT_SUM)
		return add_floats(accumulator, vector, rows);
	if (!sp_vector_make_keys(vector))
		return false;
	if (accumulator->kind != ACCUMULATE_EXACT_SUM)
		return offer_extreme_key(accumulator, vector, rows);
	add_exact_keys(accumulator, vector, rows);
	return true;
}

void
sp_accumulate_vector(Accumulator *accumulator, Vector *vector, const RowMask *selection)
{
	RowMask rows = *selection;
	uint16 listed[VECTOR_ROWS];

	sp_mask_intersect(&rows, &vector->present);
	if (sp_mask_is_empty(&rows))
		return;
	if (accumulate_at_once(accumulator, vector, &rows))
	{
		accumulator->count += sp_kernels->count_rows(&rows);
		return;
	}

	int count = sp_mask_rows(&rows, listed);

	for (int index = 0; index < count; index++)
		sp_accumulate_value(accumulator, sp_vector_value(vector, listed[index]));
}

static int64
extreme_of_zone(const Accumulator *accumulator, const Zone *zone)
{
	return accumulator->kind == ACCUMULATE_MINIMUM ? zone->low : zone->high;
}

/* For the zone of a whole partition, all of whose rows count. */
bool
sp_accumulator_can_take_zone(const Accumulator *accumulator, const Zone *zone)
{
	if (!zone->known)
		return false;
	if (accumulator->kind == ACCUMULATE_COUNT || sp_zone_is_all_null(zone))
		return true;
	if (accumulator->kind == ACCUMULATE_EXACT_SUM)
		return zone->has_sum;
	return accumulator->kind != ACCUMULATE_FLOAT_SUM && zone->space.form != KEY_NONE &&
		   is_unique_extreme(zone->space, zone->scales_differ, extreme_of_zone(accumulator, zone));
}

void
sp_accumulate_zone(Accumulator *accumulator, const Zone *zone)
{
	accumulator->count += zone->row_count - zone->null_count;
	if (accumulator->kind == ACCUMULATE_COUNT || sp_zone_is_all_null(zone))
		return;
	if (accumulator->kind == ACCUMULATE_EXACT_SUM)
		add_exact(accumulator, zone->sum, zone->space.scale);
	else
		offer_extreme(accumulator,
					  sp_key_to_datum(zone->space, extreme_of_zone(accumulator, zone)));
}

static Datum
exact_result(const Accumulator *accumulator)
{
	if (accumulator->result_type == INT8OID)
		return Int64GetDatum((int64) accumulator->sums[0]);

	Datum sum = accumulator->has_value ? accumulator->value : sp_decimal_to_numeric(0, 0);

	for (int scale = 0; scale <= MAX_DECIMAL_SCALE; scale++)
		if (accumulator->scales_used & (1U << scale))
			sum = DirectFunctionCall2(numeric_add, sum,
									  sp_decimal_to_numeric(accumulator->sums[scale], scale));
	if (!accumulator->is_average)
		return sum;
	return DirectFunctionCall2(numeric_div, sum, sp_decimal_to_numeric(accumulator->count, 0));
}

Datum
sp_accumulator_result(const Accumulator *accumulator, bool *is_null)
{
	*is_null = accumulator->kind != ACCUMULATE_COUNT && accumulator->count == 0;
	if (*is_null || accumulator->kind == ACCUMULATE_COUNT)
		return Int64GetDatum(accumulator->count);
	if (accumulator->kind == ACCUMULATE_EXACT_SUM)
		return exact_result(accumulator);
	if (accumulator->kind != ACCUMULATE_FLOAT_SUM)
		return accumulator->value;
	if (accumulator->is_average)
		return Float8GetDatum(accumulator->float_sum / (double) accumulator->count);
	return accumulator->result_type == FLOAT4OID ? Float4GetDatum((float4) accumulator->float_sum)
												 : Float8GetDatum(accumulator->float_sum);
}
