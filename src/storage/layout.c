/* Column types, and the values of columns that were added after their rows. */
#include "compat.h"

#include "utils/inval.h"

#include "storage/layout.h"

static uint64 generation = 0;

/* Rises whenever any table's definition or file may have changed, and with it any kept layout. */
uint64
sp_table_generation(void)
{
	return generation;
}

void
sp_note_table_change(void)
{
	generation++;
}

static void
at_table_change(Datum argument, Oid table)
{
	sp_note_table_change();
}

void
sp_layouts_init(void)
{
	CacheRegisterRelcacheCallback(at_table_change, 0);
}

void
sp_layout_init(Layout *layout, Relation relation, TupleDesc descriptor)
{
	*layout = (Layout){relation, descriptor, CurrentMemoryContext,
					   palloc(descriptor->natts * sizeof(ColumnType)),
					   palloc0(descriptor->natts * sizeof(bool))};
	for (int column = 0; column < descriptor->natts; column++)
		sp_column_type_init_physical(&layout->types[column], TupleDescAttr(descriptor, column));
}

const ColumnType *
sp_layout_type(Layout *layout, int column)
{
	if (!layout->resolved[column])
	{
		MemoryContext caller = MemoryContextSwitchTo(layout->memory);

		sp_column_type_init(&layout->types[column], TupleDescAttr(layout->descriptor, column));
		layout->resolved[column] = true;
		MemoryContextSwitchTo(caller);
	}
	return &layout->types[column];
}

/*
 * This value is never stored, not even in a zone: the ADD COLUMN may yet roll back, and another
 * column take its number.
 */
Datum
sp_layout_missing_value(Layout *layout, int column, bool *is_null)
{
	return getmissingattr(layout->descriptor, column + 1, is_null);
}

void
sp_layout_missing_zone(Layout *layout, int column, int64 row_count, Zone *zone)
{
	bool is_null;
	Datum value = sp_layout_missing_value(layout, column, &is_null);

	sp_zone_of_constant(zone, sp_layout_type(layout, column), value, is_null, row_count);
}
