/*
 * Integer blocks. All three encodings bit-pack a list of "base + n * step": the values
 * themselves, their differences, or the values of their runs. Arithmetic wraps around, so the
 * extremes of int64 need no special case.
 */
#include "postgres.h"

#include "port/pg_bitutils.h"

#include "encoding/integer_block.h"
#include "vector/kernels.h"

typedef struct IntegerBlockHeader
{
	int64 base;
	uint64 step;
	int64 first; /* for delta, the value before the first */
	uint16 packed_count;
	uint8 encoding;
	uint8 width;
	uint32 reserved;
	/* The packed words follow, and for run length then a uint16 end for each run. */
} IntegerBlockHeader;

static uint64
common_divisor(uint64 left, uint64 right)
{
	while (right != 0)
	{
		uint64 remainder = left % right;

		left = right;
		right = remainder;
	}
	return left;
}

IntegerProfile
sp_profile_integers(const int64 *keys, int count)
{
	IntegerProfile profile = {count, 1, keys[0], keys[0], 0, PG_INT64_MAX, PG_INT64_MIN};

	for (int row = 1; row < count; row++)
	{
		int64 delta = (int64) ((uint64) keys[row] - (uint64) keys[row - 1]);

		profile.low = Min(profile.low, keys[row]);
		profile.high = Max(profile.high, keys[row]);
		profile.lowest_delta = Min(profile.lowest_delta, delta);
		profile.highest_delta = Max(profile.highest_delta, delta);
		profile.run_count += delta != 0;
	}
	if (count == 1)
		profile.lowest_delta = profile.highest_delta = 0;

	/* Differences that wrapped around share no divisor with the others. */
	uint64 span = (uint64) profile.high - (uint64) profile.low;

	profile.step = span == 0 || span > PG_INT64_MAX ? 1 : span;
	for (int row = 0; row < count && profile.step != 1; row++)
		profile.step = common_divisor((uint64) keys[row] - (uint64) profile.low, profile.step);
	return profile;
}

static IntegerBlockHeader
plan_block(const IntegerProfile *profile, Encoding encoding)
{
	bool is_delta = encoding == ENCODING_DELTA;
	int64 low = is_delta ? profile->lowest_delta : profile->low;
	int64 high = is_delta ? profile->highest_delta : profile->high;
	uint64 largest = ((uint64) high - (uint64) low) / profile->step;

	return (IntegerBlockHeader){
		.base = low,
		.step = profile->step,
		.packed_count = encoding == ENCODING_RUN_LENGTH ? profile->run_count : profile->count,
		.encoding = encoding,
		.width = largest == 0 ? 0 : pg_leftmost_one_pos64(largest) + 1,
	};
}

static Size
body_size(const IntegerBlockHeader *header)
{
	Size ends = header->encoding == ENCODING_RUN_LENGTH ? header->packed_count * sizeof(uint16) : 0;

	return sp_packed_size(header->packed_count, header->width) + STORED_ALIGN(ends);
}

Size
sp_integer_block_size(const IntegerProfile *profile, Encoding encoding)
{
	IntegerBlockHeader header = plan_block(profile, encoding);

	return sizeof(header) + body_size(&header);
}

/* Frame of reference decodes several times faster than the others, so they must win clearly. */
Encoding
sp_choose_integer_encoding(const IntegerProfile *profiles, int count, Size *size)
{
	static const Encoding candidates[] = {ENCODING_FRAME_OF_REFERENCE, ENCODING_RUN_LENGTH,
										  ENCODING_DELTA};
	Encoding best = candidates[0];

	for (Size index = 0; index < lengthof(candidates); index++)
	{
		Size total = 0;

		for (int block = 0; block < count; block++)
			total += sp_integer_block_size(&profiles[block], candidates[index]);
		if (index == 0 || total * 3 < *size * 2)
		{
			best = candidates[index];
			*size = total;
		}
	}
	return best;
}

void
sp_write_integer_block(ByteBuffer *output, const int64 *keys, const IntegerProfile *profile,
					   Encoding encoding)
{
	IntegerBlockHeader header = plan_block(profile, encoding);
	uint64 base = header.base;
	int count = profile->count;
	uint64 values[VECTOR_ROWS + PACK_LANES];
	uint16 ends[VECTOR_ROWS];

	if (encoding == ENCODING_DELTA)
	{
		header.first = (int64) ((uint64) keys[0] - base);
		values[0] = 0;
		for (int row = 1; row < count; row++)
			values[row] = (uint64) keys[row] - (uint64) keys[row - 1] - base;
	}
	else if (encoding == ENCODING_RUN_LENGTH)
		for (int row = 0, run = 0; row < count; row++)
		{
			run += row > 0 && keys[row] != keys[row - 1];
			values[run] = (uint64) keys[row] - base;
			ends[run] = row + 1;
		}
	else
		for (int row = 0; row < count; row++)
			values[row] = (uint64) keys[row] - base;

	for (int index = 0; index < header.packed_count && header.step != 1; index++)
		values[index] /= header.step;
	memset(values + header.packed_count, 0, PACK_LANES * sizeof(uint64));

	sp_buffer_append(output, &header, sizeof(header));

	Size words = sp_buffer_append_zeros(output, sp_packed_size(header.packed_count, header.width));

	sp_kernels->pack(values, header.packed_count, header.width, (uint64 *) (output->data + words));
	if (encoding == ENCODING_RUN_LENGTH)
		sp_buffer_append(output, ends, header.packed_count * sizeof(uint16));
}

/* For codes and the like, where each block may pick its own encoding. */
void
sp_write_small_integers(ByteBuffer *output, const int64 *keys, int count)
{
	IntegerProfile profile = sp_profile_integers(keys, count);
	Size size = 0;
	Encoding encoding = sp_choose_integer_encoding(&profile, 1, &size);

	sp_write_integer_block(output, keys, &profile, encoding);
}

/* Works backwards, so that no run overwrites the value of one still to come. */
static void
expand_runs(const ByteSource *source, const uint16 *ends, int run_count, int count, int64 *keys)
{
	int end = count;

	sp_check_stored(source, ends[run_count - 1] == count, "Runs do not cover their vector.");
	for (int run = run_count - 1; run >= 0; run--)
	{
		int start = run == 0 ? 0 : ends[run - 1];
		int64 key = keys[run];

		sp_check_stored(source, start >= run && start < end, "Runs are out of order.");
		for (int row = start; row < end; row++)
			keys[row] = key;
		end = start;
	}
}

/* Decode count integers into an array of VECTOR_ROWS; return the offset after the block. */
uint64
sp_read_integer_block(ByteWindow *window, uint64 offset, int count, int64 *keys)
{
	IntegerBlockHeader header =
		*(const IntegerBlockHeader *) sp_window_fetch(window, offset, sizeof(header));
	bool has_runs = header.encoding == ENCODING_RUN_LENGTH;

	sp_check_stored(window->source,
					header.width <= 64 && header.packed_count > 0 &&
						(has_runs ? header.packed_count <= count : header.packed_count == count) &&
						header.encoding >= ENCODING_FRAME_OF_REFERENCE &&
						header.encoding <= ENCODING_RUN_LENGTH,
					"A block of integers has an invalid header.");

	Size size = body_size(&header);
	const char *body = sp_window_fetch(window, offset + sizeof(header), size);

	sp_kernels->unpack((const uint64 *) body, header.packed_count, header.width, header.base,
					   (int64) header.step, keys);
	if (has_runs)
		expand_runs(window->source,
					(const uint16 *) (body + sp_packed_size(header.packed_count, header.width)),
					header.packed_count, count, keys);
	else if (header.encoding == ENCODING_DELTA)
	{
		uint64 total = header.first;

		for (int row = 0; row < count; row++)
			keys[row] = (int64) (total += (uint64) keys[row]);
	}
	return offset + sizeof(header) + size;
}
