/* Finding a row by its number. */
#ifndef SNOWPRUNE_STORAGE_LOCATOR_H
#define SNOWPRUNE_STORAGE_LOCATOR_H

#include "storage/cursor.h"
#include "storage/reader.h"

/* Keeps the last partition open, with its decoded vectors, since fetches tend to come in order. */
typedef struct RowLocator
{
	MemoryContext memory;
	Layout layout;
	Metapage meta;
	MemoryContext cursor_memory;
	DirectoryCursor cursor;
	PartitionReader reader;
} RowLocator;

extern void sp_locators_init(void);
extern RowLocator *sp_locator_create(Relation relation);
extern RowLocator *sp_shared_locator(Relation relation);
extern void sp_forget_locators(void);
extern int sp_locate_row(RowLocator *locator, RowNumber row);

#endif
