/*
 * Value blocks. Values keep their length headers and alignment, as in a heap tuple, so a decoded
 * Datum points straight into the block.
 */
#include "compat.h"

#include <lz4.h>
#include <zstd.h>

#include "encoding/value_block.h"

#define ZSTD_LEVEL 1
#define SMALLEST_COMPRESSED_BLOCK 256

/* A partition's worth of values, and one more of the largest size. */
#define MAX_BLOCK_SIZE (MaxAllocSize + MaxAllocSize / 2)

typedef struct ValueBlockHeader
{
	uint32 raw_size;
	uint32 stored_size;
	uint32 compression;
	uint32 reserved;
} ValueBlockHeader;

const char *const sp_compression_names[COMPRESSION_COUNT] = {"none", "lz4", "zstd"};

/* Made on first use, and kept for the life of the process. */
static ZSTD_CCtx *zstd_compressor;
static ZSTD_DCtx *zstd_decompressor;

static void *
require_allocated(void *context)
{
	if (context == NULL)
		ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"),
				errdetail("Could not create a zstd context."));
	return context;
}

/* The compressed size, or zero if that would exceed capacity. */
static Size
compress_block(Compression compression, const ByteBuffer *raw, char *target, Size capacity)
{
	if (compression == COMPRESSION_LZ4)
		return LZ4_compress_default(raw->data, target, (int) raw->length, (int) capacity);
	if (zstd_compressor == NULL)
		zstd_compressor = require_allocated(ZSTD_createCCtx());

	Size size =
		ZSTD_compressCCtx(zstd_compressor, target, capacity, raw->data, raw->length, ZSTD_LEVEL);

	return ZSTD_isError(size) ? 0 : size;
}

static bool
decompress_block(const ValueBlockHeader *header, const char *stored, char *raw)
{
	switch (header->compression)
	{
		case COMPRESSION_NONE:
			memcpy(raw, stored, header->stored_size);
			return header->stored_size == header->raw_size;
		case COMPRESSION_LZ4:
			return LZ4_decompress_safe(stored, raw, (int) header->stored_size,
									   (int) header->raw_size) == (int) header->raw_size;
		case COMPRESSION_ZSTD:
			if (zstd_decompressor == NULL)
				zstd_decompressor = require_allocated(ZSTD_createDCtx());
			return ZSTD_decompressDCtx(zstd_decompressor, raw, header->raw_size, stored,
									   header->stored_size) == header->raw_size;
		default:
			return false;
	}
}

/* A zero Datum, for NULL, gets the smallest placeholder that keeps later values in place. */
static void
lay_out(ByteBuffer *raw, const ColumnType *type, const Datum *values, int count)
{
	for (int index = 0; index < count; index++)
	{
		const char *value = DatumGetPointer(values[index]);
		bool is_short = type->length < 0 && (value == NULL || VARATT_IS_SHORT(value));
		Size start = is_short ? raw->length : att_align_nominal(raw->length, type->alignment);
		Size size = value == NULL && is_short ? VARHDRSZ_SHORT : sp_value_size(type, values[index]);

		if (start + size > raw->capacity)
			sp_buffer_reserve(raw, start + size - raw->length);
		while (raw->length < start)
			raw->data[raw->length++] = 0;
		if (value != NULL)
			memcpy(raw->data + start, value, size);
		else if (is_short)
			SET_VARSIZE_SHORT(raw->data + start, size);
		else
			memset(raw->data + start, 0, size);
		raw->length += size;
	}
}

/* Returns the compression used, which is none where it would save less than an eighth. */
Compression
sp_write_value_block(ByteBuffer *output, const ColumnType *type, const Datum *values, int count,
					 Compression compression)
{
	ByteBuffer raw = {0};
	Size expected = 0;

	for (int index = 0; index < count; index++)
		expected += values[index] == 0 ? 1 : sp_value_size(type, values[index]) + VARHDRSZ;
	sp_buffer_reserve(&raw, expected);
	lay_out(&raw, type, values, count);

	ValueBlockHeader header = {.raw_size = raw.length};
	Size header_offset = sp_buffer_append_zeros(output, sizeof(header));
	char *target = sp_buffer_reserve(output, STORED_ALIGN(raw.length));

	if (compression != COMPRESSION_NONE && raw.length >= SMALLEST_COMPRESSED_BLOCK)
		header.stored_size = compress_block(compression, &raw, target, raw.length - raw.length / 8);
	if (header.stored_size > 0)
	{
		header.compression = compression;
		memset(target + header.stored_size, 0,
			   STORED_ALIGN(header.stored_size) - header.stored_size);
		output->length += STORED_ALIGN(header.stored_size);
	}
	else
	{
		header.stored_size = raw.length;
		sp_buffer_append(output, raw.data, raw.length);
	}
	memcpy(output->data + header_offset, &header, sizeof(header));
	pfree(raw.data);
	return header.compression;
}

/* The values point into memory from the current context. */
void
sp_read_value_block(ByteWindow *window, uint64 offset, const ColumnType *type, int count,
					Datum *values)
{
	const ByteSource *source = window->source;
	ValueBlockHeader header =
		*(const ValueBlockHeader *) sp_window_fetch(window, offset, sizeof(header));

	sp_check_stored(source,
					header.raw_size <= MAX_BLOCK_SIZE && header.stored_size <= header.raw_size,
					"A block of values has an invalid size.");

	const char *stored = sp_window_fetch(window, offset + sizeof(header), header.stored_size);
	char *raw = MemoryContextAllocHuge(CurrentMemoryContext, header.raw_size);
	Size position = 0;

	sp_check_stored(source, decompress_block(&header, stored, raw),
					"A block of values does not decompress.");
	for (int index = 0; index < count; index++)
	{
		/* Padding is zero, which no short header is. */
		if (type->length > 0 || position >= header.raw_size || !VARATT_IS_1B(raw + position))
			position = Min(att_align_nominal(position, type->alignment), header.raw_size);

		Size size = sp_stored_value_size(type, raw + position, header.raw_size - position);

		sp_check_stored(source, size > 0 && size <= header.raw_size - position,
						"A value extends past its block.");
		values[index] = PointerGetDatum(raw + position);
		position += size;
	}
}
