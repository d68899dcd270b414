/*
 * A chunk is one column of one partition. Offsets count from its start, and it holds no block or
 * row numbers, so it can be copied as it is.
 *
 *   ChunkHeader
 *   VectorHeader, for each vector
 *   the prefix that all strings share
 *   the dictionary: sorted keys, or the offset of each block of values
 *   for each vector that has a value:
 *       the bitmap of rows that are not NULL, if some are
 *       a block of keys, codes or values
 *       a block of hidden decimal places, if scales differ
 *   the dictionary's blocks of values
 */
#ifndef SNOWPRUNE_ENCODING_CHUNK_FORMAT_H
#define SNOWPRUNE_ENCODING_CHUNK_FORMAT_H

#include "encoding/zone.h"

#define MAX_SHARED_PREFIX MAX_BYTE_BOUND

/* Sorting and reading a larger dictionary of keys costs more than it saves. */
#define MAX_KEY_DICTIONARY 4096

typedef struct ChunkHeader
{
	uint32 size;
	uint32 row_count;
	uint32 dictionary_count; /* zero unless the vectors hold codes */
	Oid type;
	AttrNumber attribute;
	int16 type_length;
	KeySpace space; /* KEY_NONE for by-reference values */
	uint8 encoding;
	uint8 compression; /* none unless some block is compressed */
	uint8 byte_order;
	uint8 prefix_length;
	uint8 scales_differ;
	uint8 reserved[5];
} ChunkHeader;

typedef struct VectorHeader
{
	/* Keys; or for strings the eight bytes after the shared prefix, as a big-endian number. */
	int64 low;
	int64 high;
	uint32 offset;
	uint32 null_count;
} VectorHeader;

#endif
