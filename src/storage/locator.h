/* Finding a row by its number. */
#ifndef SNOWPRUNE_STORAGE_LOCATOR_H
#define SNOWPRUNE_STORAGE_LOCATOR_H

#include "storage/cursor.h"
#include "storage/reader.h"

/* Keeps the last partition open, with its decoded vectors, since fetches tend to come in order. */
typedef struct RowLocator
{
	MemoryContext memory;
	MemoryContext scratch; /* for whoever holds the locator to use and reset */
	Oid table;
	uint64 generation;
	Layout layout;

	Metapage meta;
	Snapshot suffices_for; /* meta is no older than this one */
	MemoryContext cursor_memory;
	DirectoryCursor cursor;
	PartitionReader reader;
} RowLocator;

typedef enum PlaceKind
{
	PLACE_STORED,	/* in the partition that the locator's reader has open */
	PLACE_BUFFERED, /* in one of this process's write buffers */
	PLACE_RESERVED	/* perhaps in another's */
} PlaceKind;

typedef struct RowPlace
{
	PlaceKind kind;
	RowNumber row;
	Origin origin;
	int position;
	const PartitionBuilder *buffer;
} RowPlace;

extern void sp_locators_init(void);
extern RowLocator *sp_locator_acquire(Relation relation);
extern bool sp_locator_serves(const RowLocator *locator, Relation relation);
extern void sp_locator_release(RowLocator *locator);

extern void sp_locator_refresh(RowLocator *locator, Snapshot snapshot);
extern bool sp_locate_row(RowLocator *locator, RowNumber row, RowPlace *place);
extern Datum sp_place_value(RowLocator *locator, const RowPlace *place, int column, bool *is_null);

#endif
