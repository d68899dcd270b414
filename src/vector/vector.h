/* Vectors hold up to VECTOR_ROWS values of one column; a batch is a vector of each column. */
#ifndef SNOWPRUNE_VECTOR_VECTOR_H
#define SNOWPRUNE_VECTOR_VECTOR_H

#include "settings.h"
#include "vector/column_type.h"
#include "vector/row_mask.h"

#define MAX_PARTITION_VECTORS (MAX_PARTITION_ROWS / VECTOR_ROWS)

/* The distinct by-reference values of a chunk, decoded a block of VECTOR_ROWS at a time. */
typedef struct Dictionary
{
	uint64 serial; /* differs between any two dictionaries of a process */
	int count;
	Datum *blocks[MAX_PARTITION_VECTORS];
	void (*load_block)(struct Dictionary *dictionary, int block);
} Dictionary;

typedef enum VectorKind
{
	VECTOR_KEYS,
	VECTOR_KEY_CODES,	/* keys are positions in key_dictionary, which is sorted */
	VECTOR_VALUE_CODES, /* keys are positions in dictionary */
	VECTOR_DATUMS
} VectorKind;

typedef struct Vector
{
	VectorKind kind;
	const ColumnType *type;
	int count;
	RowMask present; /* the rows that are not NULL */

	/* The keys and codes of NULL rows are arbitrary, but codes are always in range. */
	int64 *keys;
	KeySpace space;
	int64 low; /* bounds of the keys; of the decoded keys, for VECTOR_KEY_CODES */
	int64 high;

	/* For decimals of several display scales: the places of the scale that a row does not show. */
	bool scales_differ;
	int64 *hidden_places;

	const int64 *key_dictionary;
	int key_dictionary_count;
	Dictionary *dictionary;

	/* Never compressed or external. */
	Datum *datums;

	/* Every row's value, once a caller has turned out to want most of them; else NULL. */
	const Datum *flat;
	int reads;
	MemoryContext memory;
	char *decimals;
} Vector;

typedef struct Batch
{
	uint64 serial; /* counts the batches of one source, from one */
	int count;
	RowMask selection;

	/* Decodes a column on first use. The vector lasts until the next batch. */
	Vector *(*column)(struct Batch *batch, int column);
	void (*identify)(struct Batch *batch, int row, ItemPointer tid);
} Batch;

extern void sp_vector_init(Vector *vector, const ColumnType *type);
extern void sp_vector_set_constant(Vector *vector, Datum value, bool is_null, int count);
extern Datum sp_vector_read(Vector *vector, int row);
extern const double *sp_vector_doubles(Vector *vector, double *scratch);
extern bool sp_vector_make_keys(Vector *vector);

static inline Datum
sp_dictionary_value(Dictionary *dictionary, int64 code)
{
	if (unlikely(dictionary->blocks[code / VECTOR_ROWS] == NULL))
		dictionary->load_block(dictionary, (int) (code / VECTOR_ROWS));
	return dictionary->blocks[code / VECTOR_ROWS][code % VECTOR_ROWS];
}

/* The value of a row that is not NULL. Decimals are allocated in the current memory context. */
static inline Datum
sp_vector_value(Vector *vector, int row)
{
	if (vector->kind == VECTOR_DATUMS)
		return vector->datums[row];
	if (vector->kind == VECTOR_VALUE_CODES)
		return sp_dictionary_value(vector->dictionary, vector->keys[row]);

	int64 key = vector->keys[row];

	if (vector->kind == VECTOR_KEY_CODES)
		key = vector->key_dictionary[key];
	if (!vector->scales_differ)
		return sp_key_to_datum(vector->space, key);

	int hidden = (int) vector->hidden_places[row];

	return sp_decimal_to_numeric(key / sp_powers_of_ten[hidden], vector->space.scale - hidden);
}

/* Call whenever the vector has been given new contents. */
static inline void
sp_vector_loaded(Vector *vector)
{
	bool keys_are_datums = vector->kind == VECTOR_KEYS && vector->space.form <= KEY_INTEGER;

	vector->reads = 0;
	vector->flat = keys_are_datums				   ? (const Datum *) vector->keys
				   : vector->kind == VECTOR_DATUMS ? vector->datums
												   : NULL;
}

/* For callers that form rows. The Datum of a NULL is arbitrary. */
static inline Datum
sp_vector_get(Vector *vector, int row, bool *is_null)
{
	*is_null = !sp_bit_test(vector->present.words, row);
	if (likely(vector->flat != NULL))
		return vector->flat[row];
	return *is_null ? 0 : sp_vector_read(vector, row);
}

#endif
