/* Gathering rows in memory, and turning them into a partition. */
#ifndef SNOWPRUNE_STORAGE_BUILDER_H
#define SNOWPRUNE_STORAGE_BUILDER_H

#include "encoding/column_buffer.h"
#include "storage/layout.h"
#include "storage/options.h"
#include "storage/row_origins.h"

/* Counted before encoding, with at least eight bytes for each value. */
#define MAX_PARTITION_BYTES ((Size) 16 * 1024 * 1024)

typedef struct PartitionBuilder
{
	Layout *layout;
	TableOptions options;
	bool makes_shadows; /* whose entries name the rewrite, not the rows' origin */
	int column_count;
	ColumnBuffer *columns;

	MemoryContext memory; /* for the rows */
	int row_count;
	int capacity;
	Size bytes;
	RowNumber *rows;
	Origin *origins;
} PartitionBuilder;

/* Encoded, but not yet given a place. */
typedef struct EncodedPartition
{
	DirectoryEntry entry;
	ByteBuffer bytes;
	OriginRun *origins;
	int origin_count;
} EncodedPartition;

extern void sp_builder_init(PartitionBuilder *builder, Layout *layout, int column_count,
							TableOptions options);
extern void sp_builder_add(PartitionBuilder *builder, RowNumber row, Origin origin,
						   const Datum *values, const bool *nulls);
extern EncodedPartition *sp_builder_encode(PartitionBuilder *builder);
extern void sp_builder_clear(PartitionBuilder *builder);
extern DirectoryEntry *sp_partition_store(Change *change, EncodedPartition *partition, uint32 id);

static inline bool
sp_builder_is_full(const PartitionBuilder *builder)
{
	return builder->row_count >= builder->options.partition_rows ||
		   builder->bytes >= MAX_PARTITION_BYTES;
}

#endif
