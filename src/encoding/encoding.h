/* The ways in which a chunk can be stored. These numbers are on disk. */
#ifndef SNOWPRUNE_ENCODING_ENCODING_H
#define SNOWPRUNE_ENCODING_ENCODING_H

typedef enum Encoding
{
	ENCODING_AUTO = 0, /* only as a setting */
	ENCODING_CONSTANT = 1,
	ENCODING_FRAME_OF_REFERENCE = 2,
	ENCODING_DELTA = 3,
	ENCODING_RUN_LENGTH = 4,
	ENCODING_DICTIONARY = 5,
	ENCODING_PLAIN = 6,
	ENCODING_COUNT
} Encoding;

typedef enum Compression
{
	COMPRESSION_NONE = 0,
	COMPRESSION_LZ4 = 1,
	COMPRESSION_ZSTD = 2,
	COMPRESSION_COUNT
} Compression;

extern const char *const sp_compression_names[COMPRESSION_COUNT];

#endif
