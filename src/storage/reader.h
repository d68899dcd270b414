/* Reading the rows of a partition or a staging run, as vectors or one value at a time. */
#ifndef SNOWPRUNE_STORAGE_READER_H
#define SNOWPRUNE_STORAGE_READER_H

#include "encoding/chunk_reader.h"
#include "storage/staging.h"

typedef struct ColumnReader
{
	uint64 opening;	   /* the reader's, when chunk was opened */
	int vector_number; /* what vector holds, or -1 */
	ChunkReader chunk;
	Vector vector;
} ColumnReader;

/* Rows are addressed by position, from zero. Whatever is not asked for is not read. */
typedef struct PartitionReader
{
	Layout *layout;
	MemoryContext memory;
	ColumnReader **columns; /* with the hidden ones below zero */

	uint64 opening; /* counts the partitions opened */
	DirectoryEntry entry;
	int row_count;
	Blob blob;

	RowOrigins *origins; /* loaded on first use */

	StagingReader *staging;
	const StagedRow **staged_rows; /* those from staged_first on */
	int staged_first;
	int staged_count;

	/* The rows that vectors are to hold. Aborted ones may have columns of other types. */
	RowMask staged_wanted;
} PartitionReader;

extern void sp_reader_init(PartitionReader *reader, Layout *layout);
extern void sp_reader_open(PartitionReader *reader, const DirectoryEntry *entry);

extern ChunkReader *sp_reader_chunk(PartitionReader *reader, int column);
extern Vector *sp_reader_vector(PartitionReader *reader, int column, int number);
extern Datum sp_reader_value(PartitionReader *reader, int column, int position, bool *is_null);

extern const int64 *sp_reader_row_numbers(PartitionReader *reader, int number);
extern void sp_reader_row_span(PartitionReader *reader, int number, RowNumber *low,
							   RowNumber *high);
extern RowNumber sp_reader_row_number(PartitionReader *reader, int position);
extern int sp_reader_find_row(PartitionReader *reader, RowNumber row);
extern Origin sp_reader_origin(PartitionReader *reader, int position);
extern Origin sp_reader_whole_origin(PartitionReader *reader, int position);
extern const RowOrigins *sp_reader_row_origins(PartitionReader *reader);
extern uint64 sp_reader_bytes_read(const PartitionReader *reader);

#endif
