/* What storage, pruning and kernels need to know of a column's type. */
#ifndef SNOWPRUNE_VECTOR_COLUMN_TYPE_H
#define SNOWPRUNE_VECTOR_COLUMN_TYPE_H

#include "compat.h"

#include "catalog/pg_attribute.h"
#include "fmgr.h"

#include "vector/keys.h"

/* Which bytes of a value its bytewise bounds cover. Stored on disk. */
typedef enum ByteOrder
{
	BYTES_NONE = 0,
	BYTES_VARIABLE = 1, /* text, varchar and bytea */
	BYTES_TRIMMED = 2,	/* char(n), without trailing blanks */
	BYTES_FIXED = 3		/* uuid */
} ByteOrder;

typedef struct Bytes
{
	const char *data;
	int length;
} Bytes;

typedef struct ColumnType
{
	Oid base_type; /* invalid for a dropped column */
	Oid collation;
	int16 length;
	bool by_value;
	bool packable; /* may have a one-byte length header */
	char alignment;
	KeyForm form;
	ByteOrder byte_order;

	/* The default btree ordering, if there is one. */
	Oid family;
	FmgrInfo *compare;

	/*
	 * Names that ordering, with its collation and version, in a way that pg_upgrade preserves.
	 * Zero where there is none, or where keys or bytes already give it.
	 */
	uint32 ordering;
} ColumnType;

extern void sp_column_type_init(ColumnType *type, Form_pg_attribute attribute);
extern void sp_column_type_init_physical(ColumnType *type, Form_pg_attribute attribute);

static inline bool
sp_has_ordered_keys(const ColumnType *type)
{
	return type->form != KEY_NONE && type->form != KEY_OPAQUE;
}

static inline int
sp_compare_values(const ColumnType *type, Datum left, Datum right)
{
	return DatumGetInt32(FunctionCall2Coll(type->compare, type->collation, left, right));
}

/* The value must be neither compressed nor external. */
static inline Bytes
sp_ordered_bytes(const ColumnType *type, Datum value)
{
	const char *pointer = DatumGetPointer(value);

	if (type->byte_order == BYTES_FIXED)
		return (Bytes){pointer, type->length};

	Bytes bytes = {VARDATA_ANY(pointer), (int) VARSIZE_ANY_EXHDR(pointer)};

	if (type->byte_order == BYTES_TRIMMED)
		while (bytes.length > 0 && bytes.data[bytes.length - 1] == ' ')
			bytes.length--;
	return bytes;
}

static inline int
sp_compare_bytes(Bytes left, Bytes right)
{
	int order = memcmp(left.data, right.data, Min(left.length, right.length));

	return order != 0 ? order : left.length - right.length;
}

/* The size of a by-reference value, with its header. */
static inline Size
sp_value_size(const ColumnType *type, Datum value)
{
	return type->length > 0 ? (Size) type->length : VARSIZE_ANY(DatumGetPointer(value));
}

#endif
