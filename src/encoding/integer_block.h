/* Up to one vector of integers, stored by frame of reference, delta or run length. */
#ifndef SNOWPRUNE_ENCODING_INTEGER_BLOCK_H
#define SNOWPRUNE_ENCODING_INTEGER_BLOCK_H

#include "encoding/bytes.h"
#include "encoding/encoding.h"

/* What one pass over the integers shows: enough to size and write each encoding. */
typedef struct IntegerProfile
{
	int count;
	int run_count;
	int64 low;
	int64 high;
	uint64 step; /* divides the difference between any two */
	int64 lowest_delta;
	int64 highest_delta;
} IntegerProfile;

extern IntegerProfile sp_profile_integers(const int64 *keys, int count);
extern Size sp_integer_block_size(const IntegerProfile *profile, Encoding encoding);
extern Encoding sp_choose_integer_encoding(const IntegerProfile *profiles, int count, Size *size);
extern void sp_write_integer_block(ByteBuffer *output, const int64 *keys,
								   const IntegerProfile *profile, Encoding encoding);
extern void sp_write_small_integers(ByteBuffer *output, const int64 *keys, int count);
extern uint64 sp_read_integer_block(ByteWindow *window, uint64 offset, int count, int64 *keys);

#endif
