/* Writing bytes to memory, and reading them back from wherever they were stored. */
#ifndef SNOWPRUNE_ENCODING_BYTES_H
#define SNOWPRUNE_ENCODING_BYTES_H

/* Every stored structure starts at a multiple of this. */
#define STORED_ALIGNMENT 8
#define STORED_ALIGN(size) TYPEALIGN(STORED_ALIGNMENT, size)

/* Like a StringInfo, but may pass 1 GB. Starts zeroed, and grows in the context then current. */
typedef struct ByteBuffer
{
	char *data;
	Size length;
	Size capacity;
} ByteBuffer;

extern char *sp_buffer_reserve(ByteBuffer *buffer, Size length);
extern Size sp_buffer_append(ByteBuffer *buffer, const void *data, Size length);
extern Size sp_buffer_append_zeros(ByteBuffer *buffer, Size length);

typedef struct ByteSource
{
	void (*copy)(const struct ByteSource *source, uint64 offset, Size length, char *target);
	uint64 size;
	uint32 page_size; /* reading on to a multiple of this costs next to nothing */

	/* For messages. */
	const char *table_name;
	uint32 partition_id; /* zero for the directory's own structures */
} ByteSource;

/* The part of a source that was read last. */
typedef struct ByteWindow
{
	const ByteSource *source;
	MemoryContext memory;
	char *data;
	Size capacity;
	uint64 start;
	uint64 end;
	uint64 limit; /* nothing past it is read */
	uint64 bytes_read;
} ByteWindow;

extern _Noreturn void sp_report_damage(const ByteSource *source, const char *problem);
extern void sp_source_read(const ByteSource *source, uint64 offset, Size length, void *target);

extern void sp_window_open(ByteWindow *window, const ByteSource *source, uint64 limit);
extern const char *sp_window_move(ByteWindow *window, uint64 offset, Size length);

/* The bytes at an aligned offset, valid until the next fetch. */
static inline const void *
sp_window_fetch(ByteWindow *window, uint64 offset, Size length)
{
	if (offset >= window->start && offset <= window->end && length <= window->end - offset &&
		offset % STORED_ALIGNMENT == 0 && window->data != NULL)
		return window->data + (offset - window->start);
	return sp_window_move(window, offset, length);
}

/* Every length and count read from disk goes through this. */
static inline void
sp_check_stored(const ByteSource *source, bool is_sound, const char *problem)
{
	if (unlikely(!is_sound))
		sp_report_damage(source, problem);
}

#endif
