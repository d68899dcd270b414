/* Choosing a chunk's encoding, writing it, and gathering its zone on the way. */
#include "compat.h"

#include "port/pg_bitutils.h"
#include "port/pg_bswap.h"

#include "encoding/chunk_format.h"
#include "encoding/chunk_writer.h"
#include "encoding/distinct.h"
#include "encoding/integer_block.h"
#include "encoding/value_block.h"
#include "vector/kernels.h"
#include "vector/vector.h"

typedef struct ChunkWriter
{
	ByteBuffer *output;
	Size start;
	const ColumnBuffer *column;
	Zone *zone;
	int row_count;
	int vector_count;
	ChunkHeader header;
	VectorHeader vectors[MAX_PARTITION_VECTORS];
} ChunkWriter;

static RowMask
present_rows(const ChunkWriter *writer, int vector)
{
	int count = sp_rows_in_vector(writer->row_count, vector);
	RowMask rows = {0};
	RowMask filled;

	memcpy(rows.words, writer->column->present + (Size) vector * MASK_WORDS,
		   WORDS_FOR_ROWS(count) * sizeof(uint64));
	sp_mask_fill(&filled, count);
	sp_mask_intersect(&rows, &filled);
	return rows;
}

static uint32
current_offset(const ChunkWriter *writer)
{
	return writer->output->length - writer->start;
}

/* Write what comes before a vector's values. Returns its row count, or zero if all are NULL. */
static int
begin_vector(ChunkWriter *writer, int vector)
{
	VectorHeader *header = &writer->vectors[vector];
	int count = sp_rows_in_vector(writer->row_count, vector);

	CHECK_FOR_INTERRUPTS();
	header->offset = current_offset(writer);
	if (header->null_count == (uint32) count)
		return 0;
	if (header->null_count > 0)
	{
		RowMask rows = present_rows(writer, vector);

		sp_buffer_append(writer->output, rows.words, WORDS_FOR_ROWS(count) * sizeof(uint64));
	}
	return count;
}

/* Give each NULL row a neighbour's key from its vector, which widens no bound and breaks no run. */
static void
fill_nulls(const ChunkWriter *writer, int64 *keys)
{
	const uint64 *present = writer->column->present;
	int donor = 0;

	while (!sp_bit_test(present, donor))
		donor++;
	for (int vector = 0; vector < writer->vector_count; vector++)
	{
		int first = vector * VECTOR_ROWS;
		int end = first + sp_rows_in_vector(writer->row_count, vector);

		if (writer->vectors[vector].null_count == 0)
			continue;
		for (int row = first; row < end; row++)
			if (sp_bit_test(present, row))
			{
				donor = row;
				break;
			}
		for (int row = first; row < end; row++)
		{
			donor = sp_bit_test(present, row) ? row : donor;
			keys[row] = keys[donor];
		}
	}
}

/* Turn the column into keys, where its type and values allow. */
static bool
make_keys(ChunkWriter *writer, int64 *keys, int64 *hidden_places)
{
	const ColumnBuffer *column = writer->column;
	const ColumnType *type = column->type;
	bool is_float = type->form == KEY_FLOAT4 || type->form == KEY_FLOAT8;
	bool scales_differ = false;
	KeySpace space = {type->form, 0};

	if (type->form == KEY_DECIMAL)
	{
		if (sp_debug_encoding == ENCODING_PLAIN ||
			!sp_keys_from_numerics(column->values, column->present, writer->row_count, keys,
								   hidden_places, &space, &scales_differ))
			return false;
	}
	else if (!is_float || !sp_keys_from_floats(column->values, column->present, writer->row_count,
											   type->form, keys, &space))
		for (int row = 0; row < writer->row_count; row++)
			keys[row] = sp_key_from_datum(type->form, type->length, column->values[row]);

	writer->header.space = space;
	writer->header.scales_differ = scales_differ;
	fill_nulls(writer, keys);
	if (scales_differ)
		fill_nulls(writer, hidden_places);
	return true;
}

static void
bound_keys(ChunkWriter *writer, const int64 *keys, int64 low, int64 high)
{
	const ColumnType *type = writer->column->type;
	KeySpace space = writer->header.space;
	Zone *zone = writer->zone;
	Datum ends[] = {sp_key_to_datum(space, low), sp_key_to_datum(space, high)};

	if (type->form == KEY_OPAQUE)
	{
		Distinct distinct = sp_distinct_keys(keys, writer->row_count);

		zone->distinct_count = distinct.count;
		sp_zone_bound_values(zone, type, (const Datum *) distinct.entries, distinct.count);
		return;
	}

	zone->distinct_count = sp_count_distinct_keys(keys, writer->row_count, low, high);
	sp_zone_set_keys(zone, type, space, low, high);
	zone->scales_differ = writer->header.scales_differ;
	sp_zone_bound_values(zone, type, ends, lengthof(ends));

	zone->has_sum = type->form == KEY_INTEGER || type->form == KEY_DECIMAL;
	for (int vector = 0; vector < writer->vector_count && zone->has_sum; vector++)
	{
		RowMask rows = present_rows(writer, vector);

		zone->sum += sp_kernels->sum(keys + (Size) vector * VECTOR_ROWS, &rows);
	}
}

static Encoding
choose_key_encoding(const ChunkWriter *writer, const IntegerProfile *profiles)
{
	int distinct = writer->zone->distinct_count;
	bool dictionary_fits = distinct <= MAX_KEY_DICTIONARY;
	Size size = 0;

	if (sp_debug_encoding != ENCODING_AUTO && sp_debug_encoding != ENCODING_PLAIN &&
		(sp_debug_encoding != ENCODING_DICTIONARY || dictionary_fits))
		return sp_debug_encoding;
	if (distinct == 1)
		return ENCODING_CONSTANT;

	Encoding best = sp_choose_integer_encoding(profiles, writer->vector_count, &size);
	Size dictionary_size = distinct * sizeof(int64);

	for (int vector = 0; vector < writer->vector_count; vector++)
	{
		IntegerProfile codes = {.count = profiles[vector].count, .high = distinct - 1, .step = 1};

		dictionary_size += sp_integer_block_size(&codes, ENCODING_FRAME_OF_REFERENCE);
	}
	return dictionary_fits && dictionary_size * 3 < size * 2 ? ENCODING_DICTIONARY : best;
}

static int
compare_entries(const void *left, const void *right, void *entries)
{
	int64 left_key = ((const int64 *) entries)[*(const int *) left];
	int64 right_key = ((const int64 *) entries)[*(const int *) right];

	return (left_key > right_key) - (left_key < right_key);
}

/* Write the sorted dictionary, and replace each key by its position in it. */
static void
write_key_dictionary(ChunkWriter *writer, int64 *keys)
{
	Distinct distinct = sp_distinct_keys(keys, writer->row_count);
	int *order = palloc(distinct.count * sizeof(int));
	int *positions = palloc(distinct.count * sizeof(int));

	for (int entry = 0; entry < distinct.count; entry++)
		order[entry] = entry;
	qsort_arg(order, distinct.count, sizeof(int), compare_entries, distinct.entries);
	for (int position = 0; position < distinct.count; position++)
	{
		positions[order[position]] = position;
		sp_buffer_append(writer->output, &distinct.entries[order[position]], sizeof(int64));
	}
	for (int row = 0; row < writer->row_count; row++)
		keys[row] = positions[distinct.codes[row]];
	writer->header.dictionary_count = distinct.count;
}

static void
write_keys(ChunkWriter *writer, int64 *keys, const int64 *hidden_places)
{
	IntegerProfile profiles[MAX_PARTITION_VECTORS];
	int64 low = PG_INT64_MAX;
	int64 high = PG_INT64_MIN;

	for (int vector = 0; vector < writer->vector_count; vector++)
	{
		profiles[vector] = sp_profile_integers(keys + (Size) vector * VECTOR_ROWS,
											   sp_rows_in_vector(writer->row_count, vector));
		writer->vectors[vector].low = profiles[vector].low;
		writer->vectors[vector].high = profiles[vector].high;
		low = Min(low, profiles[vector].low);
		high = Max(high, profiles[vector].high);
	}
	bound_keys(writer, keys, low, high);

	Encoding encoding = choose_key_encoding(writer, profiles);

	writer->header.encoding = encoding;
	if (encoding == ENCODING_DICTIONARY)
		write_key_dictionary(writer, keys);
	for (int vector = 0; vector < writer->vector_count; vector++)
	{
		Size first = (Size) vector * VECTOR_ROWS;
		int count = begin_vector(writer, vector);

		if (count == 0)
			continue;
		if (encoding == ENCODING_DICTIONARY)
			sp_write_small_integers(writer->output, keys + first, count);
		else if (encoding != ENCODING_CONSTANT)
			sp_write_integer_block(writer->output, keys + first, &profiles[vector], encoding);
		if (writer->header.scales_differ)
			sp_write_small_integers(writer->output, hidden_places + first, count);
	}
}

/* Write the prefix that all strings share, and bound each vector by the bytes after it. */
static void
bound_string_vectors(ChunkWriter *writer, const Distinct *distinct)
{
	const ColumnType *type = writer->column->type;
	Bytes first = writer->zone->first;
	Bytes last = writer->zone->last;
	uint64 *leads = palloc(distinct->count * sizeof(uint64));
	int shared = 0;

	while (shared < Min(first.length, last.length) && first.data[shared] == last.data[shared])
		shared++;
	writer->header.byte_order = type->byte_order;
	writer->header.prefix_length = shared;
	sp_buffer_append(writer->output, first.data, shared);

	for (int entry = 0; entry < distinct->count; entry++)
	{
		Bytes bytes = sp_ordered_bytes(type, distinct->entries[entry]);
		uint64 lead = 0;

		if (bytes.length - shared >= (int) sizeof(lead))
			memcpy(&lead, bytes.data + shared, sizeof(lead));
		else
			memcpy(&lead, bytes.data + shared, bytes.length - shared);
		leads[entry] = pg_ntoh64(lead);
	}
	for (int vector = 0; vector < writer->vector_count; vector++)
	{
		const int64 *codes = distinct->codes + (Size) vector * VECTOR_ROWS;
		uint64 low = PG_UINT64_MAX;
		uint64 high = 0;

		for (int row = sp_rows_in_vector(writer->row_count, vector) - 1; row >= 0; row--)
		{
			low = Min(low, leads[codes[row]]);
			high = Max(high, leads[codes[row]]);
		}
		writer->vectors[vector].low = (int64) low;
		writer->vectors[vector].high = (int64) high;
	}
}

static void
write_value_block(ChunkWriter *writer, const Datum *values, int count, Compression compression)
{
	Compression used =
		sp_write_value_block(writer->output, writer->column->type, values, count, compression);

	writer->header.compression = Max(writer->header.compression, used);
}

static void
write_value_dictionary(ChunkWriter *writer, const Distinct *distinct, Compression compression)
{
	int block_count = VECTORS_FOR_ROWS(distinct->count);
	Size table = sp_buffer_append_zeros(writer->output, block_count * sizeof(uint32));

	writer->header.dictionary_count = distinct->count;
	for (int vector = 0; vector < writer->vector_count; vector++)
	{
		int count = begin_vector(writer, vector);

		if (count > 0 && writer->header.encoding != ENCODING_CONSTANT)
			sp_write_small_integers(writer->output, distinct->codes + (Size) vector * VECTOR_ROWS,
									count);
	}
	for (int block = 0; block < block_count; block++)
	{
		CHECK_FOR_INTERRUPTS();
		((uint32 *) (writer->output->data + table))[block] = current_offset(writer);
		write_value_block(writer, (const Datum *) distinct->entries + (Size) block * VECTOR_ROWS,
						  sp_rows_in_vector(distinct->count, block), compression);
	}
}

static void
write_values(ChunkWriter *writer, Compression compression)
{
	const ColumnBuffer *column = writer->column;
	Distinct distinct = sp_distinct_values(column, writer->row_count);
	int64 value_count = writer->row_count - writer->zone->null_count;
	Encoding encoding =
		(int64) distinct.count * 4 <= value_count * 3 ? ENCODING_DICTIONARY : ENCODING_PLAIN;

	if (sp_debug_encoding == ENCODING_PLAIN || sp_debug_encoding == ENCODING_DICTIONARY)
		encoding = sp_debug_encoding;
	else if (distinct.count == 1)
		encoding = ENCODING_CONSTANT;
	writer->header.encoding = encoding;

	writer->zone->distinct_count = distinct.count;
	sp_zone_bound_values(writer->zone, column->type, (const Datum *) distinct.entries,
						 distinct.count);
	if (writer->zone->has_bytes)
		bound_string_vectors(writer, &distinct);

	if (encoding != ENCODING_PLAIN)
	{
		write_value_dictionary(writer, &distinct, compression);
		return;
	}
	for (int vector = 0; vector < writer->vector_count; vector++)
	{
		int count = begin_vector(writer, vector);

		if (count > 0)
			write_value_block(writer, column->values + (Size) vector * VECTOR_ROWS, count,
							  compression);
	}
}

/* The column must have a value. */
static void
write_body(ChunkWriter *writer, Compression compression)
{
	KeyForm form = writer->column->type->form;

	/* Kernels read whole words of rows. */
	Size size = (Size) WORDS_FOR_ROWS(writer->row_count) * 64 * sizeof(int64);
	int64 *keys = form != KEY_NONE ? palloc(size) : NULL;
	int64 *hidden_places = form == KEY_DECIMAL ? palloc(size) : NULL;

	if (form != KEY_NONE && make_keys(writer, keys, hidden_places))
		write_keys(writer, keys, hidden_places);
	else
		write_values(writer, compression);
}

/*
 * Append a chunk to output, and leave the column as it was. The zone points into the column and
 * the current memory context, which also gets garbage in proportion to the rows.
 */
void
sp_write_chunk(ByteBuffer *output, const ColumnBuffer *column, int row_count, AttrNumber attribute,
			   Compression compression, Zone *zone)
{
	ChunkWriter writer = {
		.output = output,
		.start = output->length,
		.column = column,
		.zone = zone,
		.row_count = row_count,
		.vector_count = VECTORS_FOR_ROWS(row_count),
		.header = {.row_count = row_count,
				   .type = column->type->base_type,
				   .attribute = attribute,
				   .type_length = column->type->length,
				   .encoding = ENCODING_CONSTANT},
	};
	Size vectors_size = writer.vector_count * sizeof(VectorHeader);

	*zone = (Zone){.known = true, .row_count = row_count};
	for (int vector = 0; vector < writer.vector_count; vector++)
	{
		RowMask rows = present_rows(&writer, vector);

		writer.vectors[vector].null_count =
			sp_rows_in_vector(row_count, vector) - sp_kernels->count_rows(&rows);
		zone->null_count += writer.vectors[vector].null_count;
	}

	sp_buffer_append_zeros(output, sizeof(ChunkHeader) + vectors_size);
	if (!sp_zone_is_all_null(zone))
		write_body(&writer, compression);
	writer.header.size = current_offset(&writer);
	memcpy(output->data + writer.start, &writer.header, sizeof(ChunkHeader));
	memcpy(output->data + writer.start + sizeof(ChunkHeader), writer.vectors, vectors_size);
}
