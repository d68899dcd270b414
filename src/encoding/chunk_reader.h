/* Decoding a chunk, one vector at a time and in any order. */
#ifndef SNOWPRUNE_ENCODING_CHUNK_READER_H
#define SNOWPRUNE_ENCODING_CHUNK_READER_H

#include "encoding/chunk_format.h"
#include "vector/vector.h"

/* Starts zeroed, and may be opened on one chunk after another. */
typedef struct ChunkReader
{
	Dictionary dictionary; /* first, for its callback */
	const ColumnType *type;
	uint64 start;
	ByteWindow window;
	MemoryContext decoded; /* the dictionary's blocks, or the current vector's */
	Size kept_size;

	ChunkHeader header;
	ByteBuffer front; /* holds the four below */
	const VectorHeader *vectors;
	const char *prefix;
	const int64 *key_dictionary;
	const uint32 *block_offsets;

	char bounds[2][MAX_SHARED_PREFIX + sizeof(uint64)];
} ChunkReader;

extern void sp_chunk_open(ChunkReader *reader, const ByteSource *source, uint64 start, uint64 end,
						  const ColumnType *type, AttrNumber attribute, int row_count);
extern void sp_chunk_read_vector(ChunkReader *reader, int number, Vector *vector);
extern void sp_chunk_vector_zone(ChunkReader *reader, int number, Zone *zone);
extern char *sp_chunk_describe(const ChunkReader *reader);

#endif
