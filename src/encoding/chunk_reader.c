/* Decoding chunks. Nothing read from one is trusted as a length or an index. */
#include "compat.h"

#include "port/pg_bswap.h"
#include "utils/memutils.h"

#include "encoding/chunk_reader.h"
#include "encoding/integer_block.h"
#include "encoding/value_block.h"
#include "vector/kernels.h"

#define MOST_KEPT_SIZE ALLOCSET_DEFAULT_MAXSIZE

static const char *const encoding_names[ENCODING_COUNT] = {
	[ENCODING_CONSTANT] = "constant", [ENCODING_FRAME_OF_REFERENCE] = "frame_of_reference",
	[ENCODING_DELTA] = "delta",		  [ENCODING_RUN_LENGTH] = "run_length",
	[ENCODING_PLAIN] = "plain",		  [ENCODING_DICTIONARY] = "dictionary",
};

static MemoryContext
switch_to_decoded(ChunkReader *reader)
{
	if (reader->decoded == NULL)
		reader->decoded = GenerationContextCreate(
			reader->window.memory, "snowprune decoded values", 0,
			Max(reader->kept_size, ALLOCSET_DEFAULT_INITSIZE), MOST_KEPT_SIZE);
	return MemoryContextSwitchTo(reader->decoded);
}

/*
 * A reset keeps only the context's first block. Memory given back would have to be faulted in again
 * for each chunk, so that block grows to what the last one needed.
 */
static void
forget_decoded(ChunkReader *reader)
{
	if (reader->decoded == NULL)
		return;

	Size used = Min(MemoryContextMemAllocated(reader->decoded, false), MOST_KEPT_SIZE);

	if (used <= Max(reader->kept_size, ALLOCSET_DEFAULT_INITSIZE))
	{
		MemoryContextReset(reader->decoded);
		return;
	}
	MemoryContextDelete(reader->decoded);
	reader->decoded = NULL;
	reader->kept_size = MAXALIGN(used);
}

static void
load_dictionary_block(Dictionary *dictionary, int block)
{
	ChunkReader *reader = (ChunkReader *) dictionary;
	MemoryContext caller = switch_to_decoded(reader);
	int count = sp_rows_in_vector(dictionary->count, block);
	Datum *values = palloc(count * sizeof(Datum));

	sp_read_value_block(&reader->window, reader->start + reader->block_offsets[block], reader->type,
						count, values);
	dictionary->blocks[block] = values;
	MemoryContextSwitchTo(caller);
}

static bool
header_is_sound(const ChunkHeader *header, const ColumnType *type)
{
	bool has_keys = header->space.form != KEY_NONE;

	if (header->space.form >= KEY_FORM_COUNT || header->space.scale > MAX_DECIMAL_SCALE ||
		header->encoding == ENCODING_AUTO || header->encoding >= ENCODING_COUNT ||
		header->compression >= COMPRESSION_COUNT || header->prefix_length > MAX_SHARED_PREFIX)
		return false;
	if (header->scales_differ && header->space.form != KEY_DECIMAL)
		return false;

	/* Keys must never be taken for pointers. */
	if (has_keys && (header->space.form == KEY_DECIMAL ? type->length != -1 : !type->by_value))
		return false;
	return header->type_length == type->length &&
		   header->dictionary_count <= (has_keys ? MAX_KEY_DICTIONARY : header->row_count);
}

/* Open the chunk between two offsets. The reader's memory comes from the current context. */
void
sp_chunk_open(ChunkReader *reader, const ByteSource *source, uint64 start, uint64 end,
			  const ColumnType *type, AttrNumber attribute, int row_count)
{
	static uint64 dictionary_serial = 0;
	ChunkHeader *header = &reader->header;

	reader->type = type;
	reader->start = start;
	forget_decoded(reader);
	sp_window_open(&reader->window, source, end);
	*header = *(const ChunkHeader *) sp_window_fetch(&reader->window, start, sizeof(ChunkHeader));
	sp_check_stored(source,
					header->size == end - start && header->row_count == (uint32) row_count &&
						header->attribute == attribute && header_is_sound(header, type),
					"A column has an invalid header.");

	Size prefix = VECTORS_FOR_ROWS(row_count) * sizeof(VectorHeader);
	Size dictionary = prefix + STORED_ALIGN(header->prefix_length);
	Size size = dictionary + (header->space.form != KEY_NONE
								  ? header->dictionary_count * sizeof(int64)
								  : VECTORS_FOR_ROWS(header->dictionary_count) * sizeof(uint32));

	reader->front.length = 0;
	sp_buffer_append(&reader->front,
					 sp_window_fetch(&reader->window, start + sizeof(ChunkHeader), size), size);
	reader->vectors = (const VectorHeader *) reader->front.data;
	reader->prefix = reader->front.data + prefix;
	reader->key_dictionary = (const int64 *) (reader->front.data + dictionary);
	reader->block_offsets = (const uint32 *) (reader->front.data + dictionary);
	reader->dictionary = (Dictionary){.serial = ++dictionary_serial,
									  .count = (int) header->dictionary_count,
									  .load_block = load_dictionary_block};
}

/* Read integers that will serve as indexes below limit. */
static uint64
read_indexes(ChunkReader *reader, uint64 offset, int count, int64 limit, int64 *indexes)
{
	RowMask rows;
	RowMask valid = {0};

	offset = sp_read_integer_block(&reader->window, offset, count, indexes);
	if (limit > 0)
		sp_kernels->match_range(indexes, count, 0, limit - 1, &valid);
	sp_mask_fill(&rows, count);
	sp_mask_subtract(&rows, &valid);
	sp_check_stored(reader->window.source, sp_mask_is_empty(&rows), "A code is out of range.");
	return offset;
}

static void
read_keys(ChunkReader *reader, const VectorHeader *stored, uint64 offset, Vector *vector)
{
	const ChunkHeader *header = &reader->header;

	vector->kind = header->encoding == ENCODING_DICTIONARY ? VECTOR_KEY_CODES : VECTOR_KEYS;
	vector->space = header->space;
	vector->low = stored->low;
	vector->high = stored->high;
	vector->key_dictionary = reader->key_dictionary;
	vector->key_dictionary_count = (int) header->dictionary_count;
	vector->scales_differ = header->scales_differ;

	if (header->encoding == ENCODING_CONSTANT)
		sp_kernels->unpack(NULL, vector->count, 0, stored->low, 1, vector->keys);
	else if (header->encoding == ENCODING_DICTIONARY)
		offset =
			read_indexes(reader, offset, vector->count, header->dictionary_count, vector->keys);
	else
		offset = sp_read_integer_block(&reader->window, offset, vector->count, vector->keys);
	if (header->scales_differ)
		read_indexes(reader, offset, vector->count, header->space.scale + 1, vector->hidden_places);

	/* After a change of type without a rewrite, the keys no longer sort as the values do. */
	if (sp_key_column_form(header->space) != reader->type->form)
	{
		forget_decoded(reader);

		MemoryContext caller = switch_to_decoded(reader);

		for (int row = 0; row < vector->count; row++)
			vector->datums[row] = sp_vector_value(vector, row);
		vector->kind = VECTOR_DATUMS;
		MemoryContextSwitchTo(caller);
	}
}

static void
read_values(ChunkReader *reader, uint64 offset, Vector *vector)
{
	const ChunkHeader *header = &reader->header;

	sp_check_stored(reader->window.source,
					!reader->type->by_value &&
						(header->encoding == ENCODING_PLAIN) == (header->dictionary_count == 0),
					"A column has an invalid header.");
	if (header->encoding == ENCODING_PLAIN)
	{
		forget_decoded(reader);

		MemoryContext caller = switch_to_decoded(reader);

		vector->kind = VECTOR_DATUMS;
		sp_read_value_block(&reader->window, offset, reader->type, vector->count, vector->datums);
		MemoryContextSwitchTo(caller);
		return;
	}

	vector->kind = VECTOR_VALUE_CODES;
	vector->dictionary = &reader->dictionary;
	if (header->encoding == ENCODING_CONSTANT)
		sp_kernels->unpack(NULL, vector->count, 0, 0, 1, vector->keys);
	else
		read_indexes(reader, offset, vector->count, header->dictionary_count, vector->keys);
}

/* The vector lasts until the reader's next one. */
void
sp_chunk_read_vector(ChunkReader *reader, int number, Vector *vector)
{
	const VectorHeader *stored = &reader->vectors[number];
	int count = sp_rows_in_vector((int) reader->header.row_count, number);
	uint64 offset = reader->start + stored->offset;

	if (stored->null_count == (uint32) count)
	{
		sp_vector_set_constant(vector, 0, true, count);
		return;
	}
	vector->count = count;
	sp_mask_fill(&vector->present, count);
	if (stored->null_count > 0)
	{
		const uint64 *words =
			sp_window_fetch(&reader->window, offset, WORDS_FOR_ROWS(count) * sizeof(uint64));

		for (int word = 0; word < WORDS_FOR_ROWS(count); word++)
			vector->present.words[word] &= words[word];
		offset += WORDS_FOR_ROWS(count) * sizeof(uint64);
	}
	if (reader->header.space.form != KEY_NONE)
		read_keys(reader, stored, offset, vector);
	else
		read_values(reader, offset, vector);
}

static Bytes
string_bound(ChunkReader *reader, char *target, int64 lead)
{
	int shared = reader->header.prefix_length;
	uint64 bytes = pg_hton64((uint64) lead);

	memcpy(target, reader->prefix, shared);
	memcpy(target + shared, &bytes, sizeof(bytes));
	return (Bytes){target, shared + (int) sizeof(bytes)};
}

/* The zone lasts until the reader's next one. */
void
sp_chunk_vector_zone(ChunkReader *reader, int number, Zone *zone)
{
	const ChunkHeader *header = &reader->header;
	const VectorHeader *stored = &reader->vectors[number];
	const ColumnType *type = reader->type;

	*zone = (Zone){.known = true,
				   .row_count = sp_rows_in_vector((int) header->row_count, number),
				   .null_count = stored->null_count,
				   .low = stored->low,
				   .high = stored->high};
	if (sp_key_column_form(header->space) == type->form && type->form != KEY_OPAQUE)
		zone->space = header->space;
	if (header->byte_order == type->byte_order && type->byte_order != BYTES_NONE)
	{
		zone->has_bytes = zone->first_truncated = zone->last_truncated = true;
		zone->first = string_bound(reader, reader->bounds[0], stored->low);
		zone->last = string_bound(reader, reader->bounds[1], stored->high);

		/* Trailing zeros may be padding, without which the bound is still a lower one. */
		while (zone->first.length > 0 && zone->first.data[zone->first.length - 1] == 0)
			zone->first.length--;
	}
}

/* Such as "scaled+delta" or "dictionary+zstd". */
char *
sp_chunk_describe(const ChunkReader *reader)
{
	const ChunkHeader *header = &reader->header;
	bool compressed = header->compression != COMPRESSION_NONE;

	return psprintf("%s%s%s%s", sp_key_space_is_scaled(header->space) ? "scaled+" : "",
					encoding_names[header->encoding], compressed ? "+" : "",
					compressed ? sp_compression_names[header->compression] : "");
}
