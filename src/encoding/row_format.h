/*
 * The values of one staged row, laid out so that any column is found at once:
 *
 *   a bitmap of the columns that are not NULL
 *   a 64-bit cell for each of those: the value itself, or the offset of its bytes
 *   those bytes
 */
#ifndef SNOWPRUNE_ENCODING_ROW_FORMAT_H
#define SNOWPRUNE_ENCODING_ROW_FORMAT_H

#include "encoding/bytes.h"
#include "encoding/column_buffer.h"

typedef struct StoredRow
{
	const uint64 *words;
	Size size;
	int column_count;
	const ByteSource *source;
} StoredRow;

extern void sp_write_row(ByteBuffer *output, const ColumnBuffer *columns, int column_count,
						 int row);
extern Datum sp_row_value(const StoredRow *row, int column, const ColumnType *type, bool *is_null);

#endif
