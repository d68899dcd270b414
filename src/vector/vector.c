/* Converting vectors between their representations. */
#include "postgres.h"

#include "vector/kernels.h"
#include "vector/vector.h"

#define CACHE_LINE 64

/* So many reads among twice as many rows foretell that most rows will be read. */
#define DENSE_READS 32

/* Aligned, so that no register-sized access straddles two cache lines. */
static void *
allocate_array(void)
{
	return (void *) TYPEALIGN(CACHE_LINE, palloc(VECTOR_ROWS * sizeof(int64) + CACHE_LINE));
}

void
sp_vector_init(Vector *vector, const ColumnType *type)
{
	*vector = (Vector){.type = type,
					   .keys = allocate_array(),
					   .datums = allocate_array(),
					   .memory = CurrentMemoryContext};
	if (!type->by_value)
		vector->hidden_places = allocate_array();
}

void
sp_vector_set_constant(Vector *vector, Datum value, bool is_null, int count)
{
	vector->kind = VECTOR_DATUMS;
	vector->count = count;
	sp_mask_fill(&vector->present, is_null ? 0 : count);
	for (int row = 0; row < count && !is_null; row++)
		vector->datums[row] = value;
}

static bool
keys_from_datums(Vector *vector)
{
	const ColumnType *type = vector->type;

	vector->space = (KeySpace){type->form, 0};
	vector->scales_differ = false;
	if (type->form == KEY_DECIMAL)
	{
		if (!sp_keys_from_numerics(vector->datums, vector->present.words, vector->count,
								   vector->keys, vector->hidden_places, &vector->space,
								   &vector->scales_differ))
			return false;
	}
	else
		for (int row = 0; row < vector->count; row++)
			vector->keys[row] = sp_key_from_datum(type->form, type->length, vector->datums[row]);

	sp_kernels->extremes(vector->keys, &vector->present, &vector->low, &vector->high);
	if (vector->low > vector->high)
		vector->low = vector->high = 0;
	return true;
}

/* Turn the vector into VECTOR_KEYS that sort as its values do, if it can be. */
bool
sp_vector_make_keys(Vector *vector)
{
	if (!sp_has_ordered_keys(vector->type) || vector->kind == VECTOR_VALUE_CODES)
		return false;
	if (vector->kind == VECTOR_KEY_CODES)
		sp_kernels->look_up(vector->keys, vector->count, vector->key_dictionary);
	else if (vector->kind == VECTOR_DATUMS && !keys_from_datums(vector))
		return false;
	vector->kind = VECTOR_KEYS;
	return true;
}

/*
 * A vector of numbers as the server would cast them to double precision, perhaps in scratch. NULL
 * for decimals too long for one division to round them rightly.
 */
const double *
sp_vector_doubles(Vector *vector, double *scratch)
{
	if (vector->kind == VECTOR_DATUMS && vector->type->form == KEY_FLOAT8)
		return (const double *) vector->datums;
	if (!sp_vector_make_keys(vector) ||
		(vector->space.form == KEY_DECIMAL &&
		 (vector->low < -MAX_SCALED_FLOAT || vector->high > MAX_SCALED_FLOAT)))
		return NULL;

	if (vector->type->form == KEY_FLOAT4)
		for (int row = 0; row < vector->count; row++)
			scratch[row] = DatumGetFloat4(sp_key_to_datum(vector->space, vector->keys[row]));
	else if (vector->space.form == KEY_FLOAT8)
		for (int row = 0; row < vector->count; row++)
			scratch[row] =
				DatumGetFloat8(sp_key_to_datum((KeySpace){KEY_FLOAT8, 0}, vector->keys[row]));
	else
		sp_kernels->divide_keys(vector->keys, vector->count,
								(double) sp_powers_of_ten[vector->space.scale], scratch);
	return scratch;
}

static void
flatten_decimals(Vector *vector)
{
	if (vector->decimals == NULL)
		vector->decimals =
			MemoryContextAlloc(vector->memory, (Size) VECTOR_ROWS * DECIMAL_KEY_SIZE);
	for (int row = 0; row < vector->count; row++)
		vector->datums[row] = sp_decimal_write(vector->decimals + (Size) row * DECIMAL_KEY_SIZE,
											   vector->keys[row], vector->space.scale);
}

/* A loop over one column is several times as quick as taking the same values row by row. */
static void
flatten(Vector *vector)
{
	KeySpace space = vector->space;

	if (vector->kind == VECTOR_VALUE_CODES)
		for (int row = 0; row < vector->count; row++)
			vector->datums[row] = sp_dictionary_value(vector->dictionary, vector->keys[row]);
	else if (vector->scales_differ || !sp_vector_make_keys(vector))
		return;
	else if (space.form == KEY_DECIMAL)
		flatten_decimals(vector);
	else if (space.form == KEY_SCALED_FLOAT8)
		for (int row = 0; row < vector->count; row++)
			vector->datums[row] =
				sp_key_to_datum((KeySpace){KEY_SCALED_FLOAT8, space.scale}, vector->keys[row]);
	else
		for (int row = 0; row < vector->count; row++)
			vector->datums[row] = sp_key_to_datum(space, vector->keys[row]);
	vector->flat = vector->datums;
}

/* The slow half of sp_vector_get. */
Datum
sp_vector_read(Vector *vector, int row)
{
	if (++vector->reads == DENSE_READS && row >= DENSE_READS - 1 && row < 2 * DENSE_READS)
		flatten(vector);
	return sp_vector_value(vector, row);
}
