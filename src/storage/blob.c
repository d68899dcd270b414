/* Blobs. Reads copy out of the buffers, so that a scan holds no pin, however wide the table. */
#include "compat.h"

#include "port/pg_bitutils.h"

#include "storage/blob.h"
#include "storage/page.h"
#include "storage/space.h"

BlockNumber
sp_blob_block(const Blob *blob, uint64 page)
{
	if (blob->extents == NULL)
		return blob->start + page;

	int extent = pg_leftmost_one_pos64(page + 1);

	return blob->extents[extent] + (page + 1 - (UINT64CONST(1) << extent));
}

static void
copy_bytes(const ByteSource *source, uint64 offset, Size length, char *target)
{
	const Blob *blob = (const Blob *) source;

	while (length > 0)
	{
		uint32 within = offset % PAGE_PAYLOAD;
		uint32 size = Min(length, PAGE_PAYLOAD - within);

		CHECK_FOR_INTERRUPTS();
		sp_page_read(blob->relation, sp_blob_block(blob, offset / PAGE_PAYLOAD), within, size,
					 target);
		offset += size;
		target += size;
		length -= size;
	}
}

void
sp_blob_open(Blob *blob, Relation relation, Extent extent, uint32 partition_id)
{
	*blob = (Blob){
		.source = {.copy = copy_bytes,
				   .size = (uint64) extent.count * PAGE_PAYLOAD,
				   .page_size = PAGE_PAYLOAD,
				   .table_name = RelationGetRelationName(relation),
				   .partition_id = partition_id},
		.relation = relation,
		.start = extent.start,
	};
}

Extent
sp_blob_write(Change *change, const ByteBuffer *bytes)
{
	Extent extent = sp_space_allocate(change, PAGES_FOR_BYTES(bytes->length));

	sp_pages_replace(change->relation, extent.start, bytes->data, bytes->length);
	return extent;
}
