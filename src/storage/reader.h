/* Reading the rows of a partition or a staging run, as vectors or one value at a time. */
#ifndef SNOWPRUNE_STORAGE_READER_H
#define SNOWPRUNE_STORAGE_READER_H

#include "encoding/chunk_reader.h"
#include "storage/staging.h"

typedef struct ColumnReader
{
	uint64 opening;	   /* the reader's, when chunk was opened */
	int vector_number; /* what vector holds, or -1 */
	Vector vector;
	ChunkReader chunk;
} ColumnReader;

/* Rows are addressed by position, from zero. Whatever is not asked for is not read. */
typedef struct PartitionReader
{
	Layout *layout;
	MemoryContext memory;
	ColumnReader **columns; /* with the hidden ones below zero */

	uint64 opening; /* counts the partitions opened */
	DirectoryEntry entry;
	int row_count;
	Blob blob;

	RowOrigins *origins; /* loaded on first use */

	/* So many leading columns have flat vectors with this number, which these point into. */
	int flat_count;
	int flat_number;
	struct FlatColumn
	{
		const Datum *values;
		const uint64 *present;
	} * flat_columns;

	StagingReader *staging;
	const StagedRow **staged_rows; /* those from staged_first on */
	int staged_first;
	int staged_count;

	/* The rows that vectors are to hold. Aborted ones may have columns of other types. */
	RowMask staged_wanted;
} PartitionReader;

extern void sp_reader_init(PartitionReader *reader, Layout *layout);
extern void sp_reader_open(PartitionReader *reader, const DirectoryEntry *entry);

extern ChunkReader *sp_reader_chunk(PartitionReader *reader, int column);
extern Vector *sp_reader_vector(PartitionReader *reader, int column, int number);
extern void sp_reader_note_flat(PartitionReader *reader, int position, int count);
extern Datum sp_reader_load_value(PartitionReader *reader, int column, int position, bool *is_null);

extern const int64 *sp_reader_row_numbers(PartitionReader *reader, int number);
extern void sp_reader_row_span(PartitionReader *reader, int number, RowNumber *low,
							   RowNumber *high);
extern RowNumber sp_reader_row_number(PartitionReader *reader, int position);
extern int sp_reader_find_row(PartitionReader *reader, RowNumber row);
extern Origin sp_reader_origin(PartitionReader *reader, int position);
extern Origin sp_reader_whole_origin(PartitionReader *reader, int position);
extern const RowOrigins *sp_reader_row_origins(PartitionReader *reader);
extern uint64 sp_reader_bytes_read(const PartitionReader *reader);

/* Lasts as a vector does. Decimals are allocated in the current memory context. */
static inline Datum
sp_reader_value(PartitionReader *reader, int column, int position, bool *is_null)
{
	ColumnReader *state = reader->columns[column];

	if (likely(state != NULL && state->opening == reader->opening &&
			   state->vector_number == (int) ((uint32) position / VECTOR_ROWS)))
		return sp_vector_get(&state->vector, (int) ((uint32) position % VECTOR_ROWS), is_null);
	return sp_reader_load_value(reader, column, position, is_null);
}

/* Take a row's leading columns at once, if sp_reader_note_flat has found them all flat. */
static inline bool
sp_reader_flat_row(const PartitionReader *reader, uint32 position, int first, int count,
				   Datum *restrict values, bool *restrict nulls)
{
	if (count > reader->flat_count || (int) (position / VECTOR_ROWS) != reader->flat_number)
		return false;
	for (int column = first; column < count; column++)
	{
		values[column] = reader->flat_columns[column].values[position % VECTOR_ROWS];
		nulls[column] = !sp_bit_test(reader->flat_columns[column].present, position % VECTOR_ROWS);
	}
	return true;
}

#endif
