/*
 * A node is the blob that a directory entry points to, for a partition and a group alike:
 *
 *   NodeHeader
 *   NodeColumn, for each column; in a partition, then for each hidden column
 *   a partition's chunks
 *   for each column a strip of zones: the node's own, then in a group each member's
 *   a group's DirectoryEntries
 */
#ifndef SNOWPRUNE_STORAGE_NODE_H
#define SNOWPRUNE_STORAGE_NODE_H

#include "storage/blob.h"
#include "storage/layout.h"

#define NODE_MAGIC 0x45444F4E

typedef struct NodeHeader
{
	uint32 magic;
	uint32 member_count;
	uint64 members_offset;
	uint64 raw_size; /* of a partition's values, before encoding */
} NodeHeader;

typedef struct NodeColumn
{
	uint64 chunk_start;
	uint64 chunk_end;
	uint64 zones_offset;
	uint64 zones_size;
} NodeColumn;

/* Chunks go straight into bytes, between NodeColumn offsets that the caller sets. */
typedef struct NodeWriter
{
	ByteBuffer bytes;
	ByteBuffer zones;
	int column_count;
	uint64 raw_size;
} NodeWriter;

/* A partition has these only where its entry cannot give them. */
#define ROW_NUMBER_COLUMN (-1)
#define XMIN_COLUMN (-2)
#define HIDDEN_COLUMNS 2

extern const ColumnType sp_hidden_column_type;

static inline int
sp_stored_column(int column, int column_count)
{
	return column >= 0 ? column : column_count - column - 1;
}

extern void sp_node_begin(NodeWriter *writer, int column_count);
extern NodeColumn *sp_node_column(NodeWriter *writer, int column);
extern void sp_node_add_zones(NodeWriter *writer, int column, const ColumnType *type,
							  const Zone *zones, int count);
extern void sp_node_finish(NodeWriter *writer, const DirectoryEntry *members, int count);

extern void sp_node_open(Blob *blob, Relation relation, const DirectoryEntry *entry);
extern NodeHeader sp_node_read_header(const Blob *blob);
extern NodeColumn sp_node_read_column(const Blob *blob, int column);
extern void sp_node_read_zones(Layout *layout, const DirectoryEntry *entry, int column, Zone *zones,
							   int count);

#endif
