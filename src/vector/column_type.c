/* Classifying a column's type, and naming its ordering. */
#include "compat.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_database.h"
#include "catalog/pg_type.h"
#include "common/hashfn.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "vector/column_type.h"

/* Asking ICU for a version opens a collator, so recent answers are kept. */
#define REMEMBERED_COLLATIONS 16

static struct
{
	Oid collation;
	uint32 stamp;
} remembered[REMEMBERED_COLLATIONS];

static void
forget_collations(Datum argument, int cache, uint32 hash)
{
	memset(remembered, 0, sizeof(remembered));
}

static uint32
stamp_with_text(uint32 stamp, const char *text)
{
	return hash_combine(stamp, hash_bytes((const unsigned char *) text, (int) strlen(text)));
}

/* The locale columns differ between releases, so take whichever text columns are set. */
static uint32
stamp_with_locale(uint32 stamp, int cache, Oid row_id, Oid catalog, AttrNumber version_column)
{
	HeapTuple row = SearchSysCache1(cache, ObjectIdGetDatum(row_id));

	if (!HeapTupleIsValid(row))
		elog(ERROR, "cache lookup failed for the locale of %u", row_id);
	for (AttrNumber column = 1; column < version_column; column++)
	{
		bool is_null;
		Datum value = SysCacheGetAttr(cache, row, column, &is_null);
		Oid type = get_atttype(catalog, column);

		if (!is_null && type == TEXTOID)
			stamp = stamp_with_text(stamp, TextDatumGetCString(value));
		else if (!is_null && type == CHAROID)
			stamp = hash_combine(stamp, DatumGetChar(value));
	}
	ReleaseSysCache(row);
	return stamp;
}

static uint32
stamp_with_version(uint32 stamp, Oid version_function, Oid row_id)
{
	LOCAL_FCINFO(call, 1);
	FmgrInfo function;

	fmgr_info(version_function, &function);
	InitFunctionCallInfoData(*call, &function, 1, InvalidOid, NULL, NULL);
	call->args[0] = (NullableDatum){ObjectIdGetDatum(row_id), false};

	Datum version = FunctionCallInvoke(call);

	return call->isnull ? stamp : stamp_with_text(stamp, TextDatumGetCString(version));
}

static uint32
collation_stamp(Oid collation)
{
	static bool listening = false;
	int place = (int) (collation % REMEMBERED_COLLATIONS);
	uint32 stamp = get_collation_isdeterministic(collation);

	if (remembered[place].collation == collation)
		return remembered[place].stamp;
	if (!listening)
		CacheRegisterSyscacheCallback(COLLOID, forget_collations, 0);
	listening = true;

	if (collation == DEFAULT_COLLATION_OID)
	{
		stamp = stamp_with_locale(stamp, DATABASEOID, MyDatabaseId, DatabaseRelationId,
								  Anum_pg_database_datcollversion);
		stamp = stamp_with_version(stamp, F_PG_DATABASE_COLLATION_ACTUAL_VERSION, MyDatabaseId);
	}
	else
	{
		stamp = stamp_with_locale(stamp, COLLOID, collation, CollationRelationId,
								  Anum_pg_collation_collversion);
		stamp = stamp_with_version(stamp, F_PG_COLLATION_ACTUAL_VERSION, collation);
	}
	remembered[place].collation = collation;
	remembered[place].stamp = stamp;
	return stamp;
}

static uint32 stamp_with_parts(uint32 stamp, Oid type);

/* ALTER TYPE can add or drop a field without rewriting the tables that hold the type. */
static uint32
stamp_with_fields(uint32 stamp, Oid type)
{
	TupleDesc fields = lookup_rowtype_tupdesc_copy(type, -1);

	for (int index = 0; index < fields->natts; index++)
	{
		Form_pg_attribute field = TupleDescAttr(fields, index);

		stamp = hash_combine(stamp, field->atttypid);
		if (field->attisdropped)
			continue;
		if (OidIsValid(field->attcollation))
			stamp = hash_combine(stamp, collation_stamp(field->attcollation));
		stamp = stamp_with_parts(stamp, field->atttypid);
	}
	return stamp;
}

/* Add what a type sorts by besides its comparison function and its column's collation. */
static uint32
stamp_with_parts(uint32 stamp, Oid type)
{
	check_stack_depth();
	type = getBaseType(type);
	if (type_is_array(type))
		return stamp_with_parts(stamp, get_element_type(type));
	if (type_is_multirange(type))
		return stamp_with_parts(stamp, get_multirange_range(type));
	if (type_is_rowtype(type))
		return stamp_with_fields(stamp, type);

	Oid collation = type == JSONBOID ? DEFAULT_COLLATION_OID : get_range_collation(type);

	if (OidIsValid(collation))
		stamp = hash_combine(stamp, collation_stamp(collation));
	return type_is_range(type) ? stamp_with_parts(stamp, get_range_subtype(type)) : stamp;
}

static uint32
ordering_stamp(const ColumnType *type)
{
	bool has_collation = OidIsValid(type->collation);

	if (type->compare == NULL || (type->by_value && type->form != KEY_OPAQUE))
		return 0;
	if (type->byte_order != BYTES_NONE && (!has_collation || sp_collation_is_c(type->collation)))
		return 0;

	uint32 stamp = type->base_type == VARCHAROID ? TEXTOID : type->base_type;

	stamp = stamp_with_parts(stamp, type->base_type);
	stamp = stamp_with_text(stamp, get_func_name(type->compare->fn_oid));
	if (has_collation)
		stamp = hash_combine(stamp, collation_stamp(type->collation));
	return Max(stamp, 1);
}

static void
classify(ColumnType *type)
{
	switch (type->base_type)
	{
		case BOOLOID:
		case INT2OID:
		case INT4OID:
		case INT8OID:
		case MONEYOID:
		case DATEOID:
		case TIMEOID:
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
			type->form = KEY_INTEGER;
			break;
		case FLOAT4OID:
			type->form = KEY_FLOAT4;
			break;
		case FLOAT8OID:
			type->form = KEY_FLOAT8;
			break;
		case NUMERICOID:
			type->form = KEY_DECIMAL;
			break;
		case TEXTOID:
		case VARCHAROID:
		case BYTEAOID:
			type->byte_order = BYTES_VARIABLE;
			break;
		case BPCHAROID:
			type->byte_order = BYTES_TRIMMED;
			break;
		case UUIDOID:
			type->byte_order = BYTES_FIXED;
			break;
		default:
			break;
	}
}

/* Only what copying values needs, which takes no catalog lookup. */
void
sp_column_type_init_physical(ColumnType *type, Form_pg_attribute attribute)
{
	*type = (ColumnType){
		.collation = attribute->attcollation,
		.length = attribute->attlen,
		.by_value = attribute->attbyval,
		.packable = attribute->attlen == -1 && attribute->attstorage != TYPSTORAGE_PLAIN,
		.alignment = attribute->attalign,
		.form = attribute->attbyval ? KEY_OPAQUE : KEY_NONE,
	};
}

void
sp_column_type_init(ColumnType *type, Form_pg_attribute attribute)
{
	sp_column_type_init_physical(type, attribute);
	if (attribute->attisdropped)
		return;
	type->base_type = getBaseType(attribute->atttypid);
	classify(type);

	TypeCacheEntry *entry =
		lookup_type_cache(type->base_type, TYPECACHE_BTREE_OPFAMILY | TYPECACHE_CMP_PROC_FINFO);

	if (!OidIsValid(entry->cmp_proc))
		return;
	type->family = entry->btree_opf;
	type->compare = palloc(sizeof(FmgrInfo));
	fmgr_info_copy(type->compare, &entry->cmp_proc_finfo, CurrentMemoryContext);
	type->ordering = ordering_stamp(type);
}
