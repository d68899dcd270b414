/* One column's values, gathered in memory until there are enough for a chunk. */
#ifndef SNOWPRUNE_ENCODING_COLUMN_BUFFER_H
#define SNOWPRUNE_ENCODING_COLUMN_BUFFER_H

#include "vector/column_type.h"
#include "vector/row_mask.h"

typedef struct ColumnBuffer
{
	const ColumnType *type;

	/* Never compressed or external; headers are short wherever they can be; zero for NULL. */
	Datum *values;
	uint64 *present;

	Size copied_size; /* of by-reference values */
	char *free_space;
	Size free_size;
	Size block_size;
} ColumnBuffer;

/* All memory comes from the current context. */
extern void sp_column_buffer_resize(ColumnBuffer *buffer, int old_capacity, int capacity);
extern Size sp_column_buffer_copy(ColumnBuffer *buffer, int row, Datum value);

/* Set a row, even one that a failed attempt left half set; return the bytes that it takes. */
static inline Size
sp_column_buffer_set(ColumnBuffer *buffer, int row, Datum value, bool is_null)
{
	if (is_null)
	{
		buffer->values[row] = 0;
		sp_bit_clear(buffer->present, row);
		return sizeof(Datum);
	}
	sp_bit_set(buffer->present, row);
	if (buffer->type->by_value)
	{
		buffer->values[row] = value;
		return sizeof(Datum);
	}

	Size size = sp_column_buffer_copy(buffer, row, value);

	buffer->copied_size += size;
	return Max(size, sizeof(Datum));
}

#endif
