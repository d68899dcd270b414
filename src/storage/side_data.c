/* Side data is a list of sections, each after its header, that ends with a header of kind zero. */
#include "compat.h"

#include "storage/side_data.h"
#include "storage/space.h"

typedef struct SectionHeader
{
	uint32 kind;
	uint32 length;
} SectionHeader;

/* Append the sections that have, or that do not have, this kind. */
static void
copy_sections(Relation relation, const DirectoryEntry *entry, SideKind kind, bool matching,
			  ByteBuffer *output)
{
	SectionHeader header;
	Blob blob;

	if (entry->side.count == 0)
		return;
	sp_blob_open(&blob, relation, entry->side, entry->id);
	for (uint64 offset = 0;; offset += sizeof(header) + STORED_ALIGN(header.length))
	{
		sp_source_read(&blob.source, offset, sizeof(header), &header);
		if (header.kind == 0)
			return;
		sp_check_stored(&blob.source, header.length <= blob.source.size,
						"Side data has an invalid length.");
		if ((header.kind == kind) != matching)
			continue;
		if (!matching)
			sp_buffer_append(output, &header, sizeof(header));

		Size start = sp_buffer_append_zeros(output, header.length);

		sp_source_read(&blob.source, offset + sizeof(header), header.length, output->data + start);
	}
}

/* Empty if the partition has no such section. */
ByteBuffer
sp_side_read(Relation relation, const DirectoryEntry *entry, SideKind kind)
{
	ByteBuffer section = {0};

	copy_sections(relation, entry, kind, true, &section);
	return section;
}

/* Point the entry at new side data. An empty section removes that kind. */
void
sp_side_replace(Change *change, DirectoryEntry *entry, SideKind kind, const ByteBuffer *section)
{
	SectionHeader header = {kind, section->length};
	ByteBuffer bytes = {0};

	copy_sections(change->relation, entry, kind, false, &bytes);
	if (section->length > 0)
	{
		sp_buffer_append(&bytes, &header, sizeof(header));
		sp_buffer_append(&bytes, section->data, section->length);
	}
	sp_space_release(change, entry->side);
	entry->side = (Extent){0};
	if (bytes.length == 0)
		return;
	sp_buffer_append_zeros(&bytes, sizeof(header));
	entry->side = sp_blob_write(change, &bytes);
	pfree(bytes.data);
}
