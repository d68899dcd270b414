/* A table's columns, with their types looked up on first use. */
#ifndef SNOWPRUNE_STORAGE_LAYOUT_H
#define SNOWPRUNE_STORAGE_LAYOUT_H

#include "encoding/zone.h"

typedef struct Layout
{
	Relation relation;
	TupleDesc descriptor;
	MemoryContext memory;
	ColumnType *types; /* only the physical part of each, until it is resolved */
	bool *resolved;
} Layout;

extern void sp_layouts_init(void);
extern uint64 sp_table_generation(void);
extern void sp_note_table_change(void);

extern void sp_layout_init(Layout *layout, Relation relation, TupleDesc descriptor);
extern const ColumnType *sp_layout_type(Layout *layout, int column);
extern Datum sp_layout_missing_value(Layout *layout, int column, bool *is_null);
extern void sp_layout_missing_zone(Layout *layout, int column, int64 row_count, Zone *zone);

#endif
