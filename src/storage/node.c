/* Writing and reading the parts that partitions and groups share. */
#include "compat.h"

#include "catalog/pg_type.h"

#include "storage/node.h"

const ColumnType sp_hidden_column_type = {.base_type = INT8OID,
										  .length = sizeof(int64),
										  .by_value = true,
										  .alignment = TYPALIGN_DOUBLE,
										  .form = KEY_INTEGER};

/* Both buffers grow in the memory context that is current now. */
void
sp_node_begin(NodeWriter *writer, int column_count)
{
	*writer = (NodeWriter){.column_count = column_count};
	sp_buffer_append_zeros(&writer->bytes, sizeof(NodeHeader) + column_count * sizeof(NodeColumn));
	sp_buffer_reserve(&writer->zones, 0);
}

/* Valid until more bytes are added. */
NodeColumn *
sp_node_column(NodeWriter *writer, int column)
{
	return (NodeColumn *) (writer->bytes.data + sizeof(NodeHeader)) + column;
}

void
sp_node_add_zones(NodeWriter *writer, int column, const ColumnType *type, const Zone *zones,
				  int count)
{
	NodeColumn *place = sp_node_column(writer, column);

	place->zones_offset = writer->zones.length;
	for (int index = 0; index < count; index++)
		sp_zone_write(&writer->zones, &zones[index], type);
	place->zones_size = writer->zones.length - place->zones_offset;
}

void
sp_node_finish(NodeWriter *writer, const DirectoryEntry *members, int count)
{
	Size zones_start = sp_buffer_append(&writer->bytes, writer->zones.data, writer->zones.length);
	NodeHeader header = {NODE_MAGIC, count,
						 sp_buffer_append(&writer->bytes, members, count * sizeof(DirectoryEntry)),
						 writer->raw_size};

	memcpy(writer->bytes.data, &header, sizeof(header));
	for (int column = 0; column < writer->column_count; column++)
		sp_node_column(writer, column)->zones_offset += zones_start;
}

void
sp_node_open(Blob *blob, Relation relation, const DirectoryEntry *entry)
{
	sp_blob_open(blob, relation, entry->data, entry->level == 0 ? entry->id : 0);
}

NodeColumn
sp_node_read_column(const Blob *blob, int column)
{
	NodeColumn place;

	sp_source_read(&blob->source, sizeof(NodeHeader) + column * sizeof(NodeColumn), sizeof(place),
				   &place);
	return place;
}

NodeHeader
sp_node_read_header(const Blob *blob)
{
	NodeHeader header;

	sp_source_read(&blob->source, 0, sizeof(header), &header);
	sp_check_stored(&blob->source, header.magic == NODE_MAGIC, "A header is invalid.");
	return header;
}

/*
 * Read the first zones of a strip, into the current memory context. They are unknown for staged
 * rows and for a column that the node lacks.
 */
void
sp_node_read_zones(Layout *layout, const DirectoryEntry *entry, int column, Zone *zones, int count)
{
	Blob blob;

	if (sp_entry_is_staging(entry) || column >= entry->column_count)
	{
		memset(zones, 0, count * sizeof(Zone));
		return;
	}
	sp_node_open(&blob, layout->relation, entry);

	NodeColumn place = sp_node_read_column(&blob, column);

	sp_check_stored(&blob.source, place.zones_size <= Min(blob.source.size, MaxAllocSize),
					"A zone map has an invalid size.");

	char *strip = palloc(place.zones_size);
	Size position = 0;

	sp_source_read(&blob.source, place.zones_offset, place.zones_size, strip);
	for (int index = 0; index < count; index++)
		position += sp_zone_read(&zones[index], strip + position, place.zones_size - position,
								 sp_layout_type(layout, column), &blob.source);
}
