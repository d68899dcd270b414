/* Growing buffers, and bounds-checked reads. */
#include "postgres.h"

#include "encoding/bytes.h"

/* Make room for length more bytes, without counting them yet. */
char *
sp_buffer_reserve(ByteBuffer *buffer, Size length)
{
	if (buffer->data == NULL || buffer->capacity - buffer->length < length)
	{
		buffer->capacity = Max(Max(buffer->length + length, 2 * buffer->capacity), 512);
		buffer->data = buffer->data == NULL
						   ? MemoryContextAllocHuge(CurrentMemoryContext, buffer->capacity)
						   : repalloc_huge(buffer->data, buffer->capacity);
	}
	return buffer->data + buffer->length;
}

/* Both appends pad to STORED_ALIGNMENT, and return the offset at which they began. */
Size
sp_buffer_append(ByteBuffer *buffer, const void *data, Size length)
{
	Size offset = buffer->length;
	char *target = sp_buffer_reserve(buffer, STORED_ALIGN(length));

	if (length > 0)
		memcpy(target, data, length);
	memset(target + length, 0, STORED_ALIGN(length) - length);
	buffer->length += STORED_ALIGN(length);
	return offset;
}

Size
sp_buffer_append_zeros(ByteBuffer *buffer, Size length)
{
	Size offset = buffer->length;

	memset(sp_buffer_reserve(buffer, STORED_ALIGN(length)), 0, STORED_ALIGN(length));
	buffer->length += STORED_ALIGN(length);
	return offset;
}

_Noreturn void
sp_report_damage(const ByteSource *source, const char *problem)
{
	if (source->partition_id == 0)
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("invalid metadata in table \"%s\"", source->table_name),
				errdetail_internal("%s", problem));
	ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
			errmsg("invalid micro-partition %u in table \"%s\"", source->partition_id,
				   source->table_name),
			errdetail_internal("%s", problem));
}

static void
check_range(const ByteSource *source, uint64 offset, Size length, uint64 limit)
{
	sp_check_stored(source, offset <= limit && length <= limit - offset && limit <= source->size,
					"A structure extends past the stored data.");
}

void
sp_source_read(const ByteSource *source, uint64 offset, Size length, void *target)
{
	check_range(source, offset, length, source->size);
	source->copy(source, offset, length, target);
}

/* The window must start zeroed. It keeps its buffer, in the context of its first opening. */
void
sp_window_open(ByteWindow *window, const ByteSource *source, uint64 limit)
{
	if (window->memory == NULL)
		window->memory = CurrentMemoryContext;
	window->source = source;
	window->limit = limit;
	window->start = window->end = 0;
}

const char *
sp_window_move(ByteWindow *window, uint64 offset, Size length)
{
	const ByteSource *source = window->source;

	check_range(source, offset, length, window->limit);
	sp_check_stored(source, offset % STORED_ALIGNMENT == 0, "A structure is misaligned.");

	uint64 pages = (offset + length + source->page_size - 1) / source->page_size;
	uint64 end = Min(pages * source->page_size, window->limit);
	Size kept = offset >= window->start && offset < window->end ? window->end - offset : 0;
	char *data = window->data;

	if (data == NULL || end - offset > window->capacity)
	{
		Size capacity = Min(end - offset + source->page_size, window->limit - offset);

		data = MemoryContextAllocHuge(window->memory, capacity);
		window->capacity = capacity;
	}
	if (kept > 0)
		memmove(data, window->data + (offset - window->start), kept);
	if (window->data != NULL && window->data != data)
		pfree(window->data);
	window->data = data;

	/* The window stays empty if the read fails. */
	window->start = window->end = offset;
	source->copy(source, offset + kept, end - offset - kept, data + kept);
	window->end = end;
	window->bytes_read += end - offset - kept;
	return data;
}
