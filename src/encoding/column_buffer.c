/* Copying values into a column buffer. */
#include "compat.h"

#include "access/detoast.h"

#include "encoding/column_buffer.h"

#define FIRST_BLOCK_SIZE 64
#define LARGEST_BLOCK_SIZE ((Size) 128 * 1024)

/* A capacity of zero stands for a new or emptied buffer. */
void
sp_column_buffer_resize(ColumnBuffer *buffer, int old_capacity, int capacity)
{
	Size old_words = WORDS_FOR_ROWS(old_capacity);
	Size words = WORDS_FOR_ROWS(capacity);

	if (old_capacity == 0)
	{
		*buffer = (ColumnBuffer){.type = buffer->type,
								 .values = palloc(capacity * sizeof(Datum)),
								 .present = palloc0(words * sizeof(uint64))};
		return;
	}
	buffer->values = repalloc(buffer->values, capacity * sizeof(Datum));
	buffer->present = repalloc(buffer->present, words * sizeof(uint64));
	memset(buffer->present + old_words, 0, (words - old_words) * sizeof(uint64));
}

/* A column's values lie together, so that encoding reads memory in order. */
static inline char *
allocate(ColumnBuffer *buffer, Size size, bool aligned)
{
	Size padding = aligned ? MAXALIGN(buffer->free_space) - (uintptr_t) buffer->free_space : 0;

	if (unlikely(padding + size > buffer->free_size))
	{
		Size block_size = Min(Max(2 * buffer->block_size, FIRST_BLOCK_SIZE), LARGEST_BLOCK_SIZE);

		buffer->block_size = block_size;
		if (size > block_size / 2)
			return palloc(size);
		buffer->free_space = palloc(block_size);
		buffer->free_size = block_size;
		padding = 0;
	}

	char *place = buffer->free_space + padding;

	buffer->free_space = place + size;
	buffer->free_size -= padding + size;
	return place;
}

/* Equal values must have equal bytes, so each gets the shortest header that it may have. */
static Size
copy_varlena(ColumnBuffer *buffer, int row, const struct varlena *value)
{
	Size length = VARSIZE_ANY_EXHDR(value);
	bool is_short = buffer->type->packable && length + VARHDRSZ_SHORT <= VARATT_SHORT_MAX;
	Size header_size = is_short ? VARHDRSZ_SHORT : VARHDRSZ;
	char *copy = allocate(buffer, header_size + length, !is_short);

	if (is_short)
		SET_VARSIZE_SHORT(copy, header_size + length);
	else
		SET_VARSIZE(copy, header_size + length);
	memcpy(copy + header_size, VARDATA_ANY(value), length);
	buffer->values[row] = PointerGetDatum(copy);
	return header_size + length;
}

Size
sp_column_buffer_copy(ColumnBuffer *buffer, int row, Datum value)
{
	struct varlena *pointer = (struct varlena *) DatumGetPointer(value);
	int length = buffer->type->length;

	if (length > 0)
	{
		char *copy = allocate(buffer, length, true);

		memcpy(copy, pointer, length);
		buffer->values[row] = PointerGetDatum(copy);
		return length;
	}
	if (!VARATT_IS_EXTERNAL(pointer) && !VARATT_IS_COMPRESSED(pointer))
		return copy_varlena(buffer, row, pointer);

	struct varlena *expanded = detoast_attr(pointer);
	Size size = VARSIZE_ANY(expanded);

	if (size > LARGEST_BLOCK_SIZE)
	{
		buffer->values[row] = PointerGetDatum(expanded);
		return size;
	}
	size = copy_varlena(buffer, row, expanded);
	pfree(expanded);
	return size;
}
