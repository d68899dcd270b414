/* Encoding a column buffer as a chunk. */
#ifndef SNOWPRUNE_ENCODING_CHUNK_WRITER_H
#define SNOWPRUNE_ENCODING_CHUNK_WRITER_H

#include "encoding/column_buffer.h"
#include "encoding/encoding.h"
#include "encoding/zone.h"

extern void sp_write_chunk(ByteBuffer *output, const ColumnBuffer *column, int row_count,
						   AttrNumber attribute, Compression compression, Zone *zone);

#endif
