/* Finding a common scale at which a run of numerics or floats becomes integers. */
#include "postgres.h"

#include <math.h>

#include "common/int.h"

#include "vector/keys.h"
#include "vector/row_mask.h"

/*
 * Scale numerics to the largest display scale among them. hidden_places gets the number of
 * trailing places that each value does not display. False when some value does not fit.
 */
bool
sp_keys_from_numerics(const Datum *values, const uint64 *present, int count, int64 *keys,
					  int64 *hidden_places, KeySpace *space, bool *scales_differ)
{
	int smallest = MAX_DECIMAL_SCALE;
	int largest = 0;

	for (int row = 0; row < count; row++)
	{
		int scale = 0;

		keys[row] = 0;
		if (sp_bit_test(present, row))
		{
			if (!sp_decimal_from_numeric(values[row], &keys[row], &scale))
				return false;
			smallest = Min(smallest, scale);
			largest = Max(largest, scale);
		}
		hidden_places[row] = scale;
	}

	*space = (KeySpace){KEY_DECIMAL, largest};
	*scales_differ = smallest < largest;
	for (int row = 0; row < count && *scales_differ; row++)
	{
		hidden_places[row] = largest - hidden_places[row];
		if (pg_mul_s64_overflow(keys[row], sp_powers_of_ten[hidden_places[row]], &keys[row]))
			return false;
	}
	return true;
}

/* Whether the value comes back bit for bit, which minus zero and NaN never do. */
static inline bool
scale_float(Datum value, KeySpace space, int64 *key)
{
	bool is_single = space.form == KEY_SCALED_FLOAT4;
	double number = is_single ? DatumGetFloat4(value) : DatumGetFloat8(value);
	double scaled = number * (double) sp_powers_of_ten[space.scale];

	if (!(fabs(scaled) < (double) MAX_SCALED_FLOAT))
		return false;
	*key = (int64) (scaled + copysign(0.5, scaled));

	Datum restored = sp_key_to_datum(space, *key);

	return is_single ? (uint32) restored == (uint32) value : restored == value;
}

/* Scale floats by the smallest power of ten that keeps them all; false when there is none. */
bool
sp_keys_from_floats(const Datum *values, const uint64 *present, int count, KeyForm form,
					int64 *keys, KeySpace *space)
{
	int largest_useful = form == KEY_FLOAT4 ? 8 : 15;
	KeySpace trial = {form == KEY_FLOAT4 ? KEY_SCALED_FLOAT4 : KEY_SCALED_FLOAT8, 0};
	int row = 0;

	while (row < count)
	{
		if (!sp_bit_test(present, row) || scale_float(values[row], trial, &keys[row]))
			row++;
		else if (++trial.scale > largest_useful)
			return false;
		else
			row = 0;
	}
	*space = trial;
	return true;
}
