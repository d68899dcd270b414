/* Up to one vector of by-reference values, laid end to end and compressed together. */
#ifndef SNOWPRUNE_ENCODING_VALUE_BLOCK_H
#define SNOWPRUNE_ENCODING_VALUE_BLOCK_H

#include "encoding/bytes.h"
#include "encoding/encoding.h"
#include "vector/column_type.h"

/* The size of the value at the start of these bytes, or zero if there is no plain value. */
static inline Size
sp_stored_value_size(const ColumnType *type, const char *value, Size available)
{
	if (type->length > 0)
		return type->length;
	if (available >= VARHDRSZ_SHORT && VARATT_IS_1B(value))
		return VARSIZE_1B(value);
	if (available >= VARHDRSZ && VARATT_IS_4B_U(value) && VARSIZE_4B(value) >= VARHDRSZ)
		return VARSIZE_4B(value);
	return 0;
}

extern Compression sp_write_value_block(ByteBuffer *output, const ColumnType *type,
										const Datum *values, int count, Compression compression);
extern void sp_read_value_block(ByteWindow *window, uint64 offset, const ColumnType *type,
								int count, Datum *values);

#endif
