/* A blob is a string of bytes over the payloads of pages. */
#ifndef SNOWPRUNE_STORAGE_BLOB_H
#define SNOWPRUNE_STORAGE_BLOB_H

#include "encoding/bytes.h"
#include "storage/metapage.h"

/* A growing blob's extents have 1, 2, 4, ... pages. */
#define GROWING_EXTENTS 32

typedef struct Blob
{
	ByteSource source; /* first, for its callback */
	Relation relation;
	BlockNumber start;
	const BlockNumber *extents; /* for a growing blob, instead of start */
} Blob;

extern void sp_blob_open(Blob *blob, Relation relation, Extent extent, uint32 partition_id);
extern BlockNumber sp_blob_block(const Blob *blob, uint64 page);
extern Extent sp_blob_write(Change *change, const ByteBuffer *bytes);

#endif
