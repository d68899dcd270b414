/* One way to read rows, whether they are sealed, staged or older than their column. */
#include "compat.h"

#include "storage/node.h"
#include "storage/reader.h"

/* The reader's memory comes from the current context. */
void
sp_reader_init(PartitionReader *reader, Layout *layout)
{
	*reader = (PartitionReader){
		.layout = layout,
		.memory = CurrentMemoryContext,
		.columns = (ColumnReader **) palloc0((HIDDEN_COLUMNS + layout->descriptor->natts) *
											 sizeof(void *)) +
				   HIDDEN_COLUMNS,
	};
}

void
sp_reader_open(PartitionReader *reader, const DirectoryEntry *entry)
{
	if (reader->origins != NULL)
		pfree(reader->origins);
	reader->origins = NULL;
	reader->opening++;
	reader->flat_count = 0;
	reader->entry = *entry;
	reader->row_count = (int) entry->row_count;
	reader->staged_count = 0;
	sp_node_open(&reader->blob, reader->layout->relation, entry);
	if (!sp_entry_is_staging(entry))
		return;

	MemoryContext caller = MemoryContextSwitchTo(reader->memory);

	if (reader->staging == NULL)
	{
		reader->staged_rows = palloc(VECTOR_ROWS * sizeof(StagedRow *));
		reader->staging = palloc0(sizeof(StagingReader));
	}
	sp_staging_open(reader->staging, reader->layout->relation, entry);
	MemoryContextSwitchTo(caller);
}

static bool
has_chunk(const PartitionReader *reader, int column)
{
	return !sp_entry_is_staging(&reader->entry) && column < reader->entry.column_count &&
		   (column != ROW_NUMBER_COLUMN || !sp_entry_has_consecutive_rows(&reader->entry));
}

static ColumnReader *
open_column(PartitionReader *reader, int column)
{
	ColumnReader *state = reader->columns[column];

	if (likely(state != NULL && state->opening == reader->opening))
		return state;

	const ColumnType *type =
		column < 0 ? &sp_hidden_column_type : sp_layout_type(reader->layout, column);
	int place_number = sp_stored_column(column, reader->entry.column_count);
	MemoryContext caller = MemoryContextSwitchTo(reader->memory);

	if (state == NULL)
	{
		state = palloc0(sizeof(ColumnReader));
		sp_vector_init(&state->vector, type);
		reader->columns[column] = state;
	}
	if (has_chunk(reader, column))
	{
		NodeColumn place = sp_node_read_column(&reader->blob, place_number);

		sp_chunk_open(&state->chunk, &reader->blob.source, place.chunk_start, place.chunk_end, type,
					  (AttrNumber) (place_number + 1), reader->row_count);
	}
	state->vector_number = -1;
	state->opening = reader->opening;
	MemoryContextSwitchTo(caller);
	return state;
}

/* NULL for staged rows, and for a column added since. */
ChunkReader *
sp_reader_chunk(PartitionReader *reader, int column)
{
	return has_chunk(reader, column) ? &open_column(reader, column)->chunk : NULL;
}

/* Vectors of staged rows point into the rows, so they go when those do. */
static void
forget_staged_rows(PartitionReader *reader)
{
	reader->staged_count = reader->flat_count = 0;
	reader->opening++;
}

static const StagedRow *
staged_row(PartitionReader *reader, int position)
{
	if (position < reader->staged_first || position >= reader->staged_first + reader->staged_count)
	{
		int number = position / VECTOR_ROWS;

		forget_staged_rows(reader);
		sp_staging_read_vector(reader->staging, number, reader->staged_rows);
		reader->staged_first = number * VECTOR_ROWS;
		reader->staged_count = sp_rows_in_vector(reader->row_count, number);
	}
	return reader->staged_rows[position - reader->staged_first];
}

static void
read_staged_vector(PartitionReader *reader, int column, int count, Vector *vector)
{
	uint16 rows[VECTOR_ROWS];

	sp_vector_set_constant(vector, 0, true, count);
	for (int index = sp_mask_rows(&reader->staged_wanted, rows) - 1; index >= 0; index--)
	{
		int row = rows[index];
		bool is_null;

		vector->datums[row] = sp_staged_value(reader->staging, reader->staged_rows[row], column,
											  vector->type, &is_null);
		if (!is_null)
			sp_bit_set(vector->present.words, row);
	}
}

static void
read_row_numbers(PartitionReader *reader, int number, ColumnReader *state)
{
	int count = sp_rows_in_vector(reader->row_count, number);
	Vector *vector = &state->vector;

	if (has_chunk(reader, ROW_NUMBER_COLUMN))
	{
		sp_chunk_read_vector(&state->chunk, number, vector);
		sp_vector_make_keys(vector);
	}
	else if (sp_entry_is_staging(&reader->entry))
		for (int row = 0; row < count; row++)
			vector->keys[row] = (int64) reader->staged_rows[row]->row;
	else
		for (int row = 0; row < count; row++)
			vector->keys[row] =
				(int64) reader->entry.first_row + (int64) number * VECTOR_ROWS + row;
}

/* The vector lasts until another of the same column, or other staged rows, are read. */
Vector *
sp_reader_vector(PartitionReader *reader, int column, int number)
{
	int count = sp_rows_in_vector(reader->row_count, number);
	bool is_staged = sp_entry_is_staging(&reader->entry);

	/* With both ends at hand, the whole vector is. */
	if (is_staged)
	{
		staged_row(reader, number * VECTOR_ROWS);
		staged_row(reader, number * VECTOR_ROWS + count - 1);
	}

	ColumnReader *state = open_column(reader, column);

	if (state->vector_number == number)
		return &state->vector;
	state->vector_number = -1;
	if (column >= 0)
		reader->flat_count = Min(reader->flat_count, column);
	if (column == ROW_NUMBER_COLUMN)
		read_row_numbers(reader, number, state);
	else if (column >= reader->entry.column_count)
	{
		bool is_null;
		Datum value = sp_layout_missing_value(reader->layout, column, &is_null);

		sp_vector_set_constant(&state->vector, value, is_null, count);
	}
	else if (is_staged)
		read_staged_vector(reader, column, count, &state->vector);
	else
		sp_chunk_read_vector(&state->chunk, number, &state->vector);
	sp_vector_loaded(&state->vector);
	state->vector_number = number;
	return &state->vector;
}

/* Call after reading a row's leading columns one by one. Dropped columns count as flat. */
void
sp_reader_note_flat(PartitionReader *reader, int position, int count)
{
	static const Datum no_values[VECTOR_ROWS];
	static const RowMask no_rows;
	TupleDesc descriptor = reader->layout->descriptor;

	if (reader->flat_columns == NULL)
		reader->flat_columns =
			MemoryContextAlloc(reader->memory, descriptor->natts * sizeof(struct FlatColumn));
	if (reader->flat_number != position / VECTOR_ROWS)
		reader->flat_count = 0;
	reader->flat_number = position / VECTOR_ROWS;
	for (; reader->flat_count < count; reader->flat_count++)
	{
		const ColumnReader *state = reader->columns[reader->flat_count];
		struct FlatColumn *flat = &reader->flat_columns[reader->flat_count];

		if (TupleDescAttr(descriptor, reader->flat_count)->attisdropped)
			*flat = (struct FlatColumn){no_values, no_rows.words};
		else if (state != NULL && state->opening == reader->opening &&
				 state->vector_number == reader->flat_number && state->vector.flat != NULL)
			*flat = (struct FlatColumn){state->vector.flat, state->vector.present.words};
		else
			return;
	}
}

/* The slow half of sp_reader_value. */
Datum
sp_reader_load_value(PartitionReader *reader, int column, int position, bool *is_null)
{
	if (column >= reader->entry.column_count)
		return sp_layout_missing_value(reader->layout, column, is_null);
	if (sp_entry_is_staging(&reader->entry))
		return sp_staged_value(reader->staging, staged_row(reader, position), column,
							   &reader->layout->types[column], is_null);
	return sp_vector_get(sp_reader_vector(reader, column, position / VECTOR_ROWS),
						 position % VECTOR_ROWS, is_null);
}

const int64 *
sp_reader_row_numbers(PartitionReader *reader, int number)
{
	return sp_reader_vector(reader, ROW_NUMBER_COLUMN, number)->keys;
}

/* Bounds of a vector's row numbers, which are exact unless it is staged. */
void
sp_reader_row_span(PartitionReader *reader, int number, RowNumber *low, RowNumber *high)
{
	*low = reader->entry.first_row;
	*high = reader->entry.last_row;
	if (sp_entry_has_consecutive_rows(&reader->entry))
	{
		*low += (RowNumber) number * VECTOR_ROWS;
		*high = Min(*high, *low + VECTOR_ROWS - 1);
	}
	else if (!sp_entry_is_staging(&reader->entry))
	{
		const VectorHeader *header = &sp_reader_chunk(reader, ROW_NUMBER_COLUMN)->vectors[number];

		*low = header->low;
		*high = header->high;
	}
}

RowNumber
sp_reader_row_number(PartitionReader *reader, int position)
{
	if (sp_entry_has_consecutive_rows(&reader->entry))
		return reader->entry.first_row + position;
	if (sp_entry_is_staging(&reader->entry))
		return staged_row(reader, position)->row;
	return sp_reader_row_numbers(reader, position / VECTOR_ROWS)[position % VECTOR_ROWS];
}

static int
compare_to_vector(const void *row, const void *element)
{
	const VectorHeader *vector = element;

	return (*(const int64 *) row > vector->high) - (*(const int64 *) row < vector->low);
}

static int
find_among_gaps(PartitionReader *reader, RowNumber row)
{
	const VectorHeader *vectors = sp_reader_chunk(reader, ROW_NUMBER_COLUMN)->vectors;
	const VectorHeader *vector = bsearch(&row, vectors, VECTORS_FOR_ROWS(reader->row_count),
										 sizeof(VectorHeader), compare_to_vector);

	if (vector == NULL)
		return -1;

	int number = (int) (vector - vectors);
	const int64 *numbers = sp_reader_row_numbers(reader, number);
	const int64 *found = bsearch(&row, numbers, sp_rows_in_vector(reader->row_count, number),
								 sizeof(int64), sp_compare_row_numbers);

	return found != NULL ? number * VECTOR_ROWS + (int) (found - numbers) : -1;
}

/* The row's position, or -1. */
int
sp_reader_find_row(PartitionReader *reader, RowNumber row)
{
	if (row < reader->entry.first_row || row > reader->entry.last_row)
		return -1;
	if (sp_entry_has_consecutive_rows(&reader->entry))
		return (int) (row - reader->entry.first_row);
	if (!sp_entry_is_staging(&reader->entry))
		return find_among_gaps(reader, row);
	forget_staged_rows(reader);
	reader->staged_rows[0] = sp_staging_find(reader->staging, row, &reader->staged_first);
	reader->staged_count = reader->staged_rows[0] != NULL;
	return reader->staged_count > 0 ? reader->staged_first : -1;
}

/* For a partition with ENTRY_ROW_ORIGINS. */
const RowOrigins *
sp_reader_row_origins(PartitionReader *reader)
{
	if (reader->origins == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(reader->memory);

		reader->origins = sp_origins_read(reader->layout->relation, &reader->entry);
		MemoryContextSwitchTo(caller);
	}
	return reader->origins;
}

Origin
sp_reader_origin(PartitionReader *reader, int position)
{
	if (sp_entry_is_staging(&reader->entry))
		return staged_row(reader, position)->origin;
	if ((reader->entry.flags & ENTRY_ROW_ORIGINS) != 0)
		return sp_origin_at(sp_reader_row_origins(reader), position);
	return sp_entry_origin(&reader->entry);
}

/* The origin, with the xmin of a frozen row. That may take decoding. */
Origin
sp_reader_whole_origin(PartitionReader *reader, int position)
{
	Origin origin = sp_reader_origin(reader, position);
	bool is_null;

	if (origin.xid != FrozenTransactionId || sp_entry_is_staging(&reader->entry))
		return origin;
	if ((reader->entry.flags & ENTRY_XMIN_COLUMN) == 0)
		return (Origin){origin.xid, reader->entry.created.xid};
	return (Origin){origin.xid, sp_reader_value(reader, XMIN_COLUMN, position, &is_null)};
}

/* Of column data, over the reader's life. */
uint64
sp_reader_bytes_read(const PartitionReader *reader)
{
	uint64 bytes = reader->staging != NULL ? reader->staging->window.bytes_read : 0;

	for (int column = 0; column < reader->layout->descriptor->natts; column++)
		if (reader->columns[column] != NULL)
			bytes += reader->columns[column]->chunk.window.bytes_read;
	return bytes;
}
