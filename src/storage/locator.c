/* Row lookups. Locators are pooled, because an update or a unique check needs one for each row. */
#include "compat.h"

#include "access/xact.h"
#include "utils/memutils.h"

#include "storage/locator.h"
#include "storage/page.h"
#include "storage/reservation.h"
#include "storage/write_buffer.h"

#define POOL_SIZE 6

static RowLocator *pool[POOL_SIZE];

static RowLocator *
create(Relation relation)
{
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "snowprune locator", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	RowLocator *locator = palloc(sizeof(RowLocator));

	locator->memory = memory;
	locator->table = RelationGetRelid(relation);
	locator->generation = sp_table_generation();
	locator->suffices_for = NULL;
	locator->cursor_memory =
		AllocSetContextCreate(memory, "snowprune directory", ALLOCSET_DEFAULT_SIZES);
	locator->scratch = AllocSetContextCreate(memory, "snowprune values", ALLOCSET_SMALL_SIZES);
	locator->cursor.meta = NULL;
	sp_layout_init(&locator->layout, relation, RelationGetDescr(relation));
	sp_reader_init(&locator->reader, &locator->layout);
	MemoryContextSwitchTo(caller);
	return locator;
}

bool
sp_locator_serves(const RowLocator *locator, Relation relation)
{
	return locator->generation == sp_table_generation() &&
		   locator->table == RelationGetRelid(relation) && locator->layout.relation == relation &&
		   locator->layout.descriptor == RelationGetDescr(relation);
}

/* Until it is released, the locator goes with the current memory context. */
RowLocator *
sp_locator_acquire(Relation relation)
{
	for (int index = 0; index < POOL_SIZE; index++)
	{
		RowLocator *locator = pool[index];

		if (locator != NULL && sp_locator_serves(locator, relation))
		{
			pool[index] = NULL;
			MemoryContextSetParent(locator->memory, CurrentMemoryContext);
			return locator;
		}
	}
	return create(relation);
}

void
sp_locator_release(RowLocator *locator)
{
	int place = 0;

	while (place < POOL_SIZE - 1 && pool[place] != NULL)
		place++;
	if (pool[place] != NULL)
		MemoryContextDelete(pool[place]->memory);
	for (; place > 0; place--)
		pool[place] = pool[place - 1];
	pool[0] = locator;
	locator->suffices_for = NULL;
	MemoryContextSetParent(locator->memory, TopTransactionContext);
}

static void
at_transaction_end(XactEvent event, void *argument)
{
	memset(pool, 0, sizeof(pool));
}

void
sp_locators_init(void)
{
	RegisterXactCallback(at_transaction_end, NULL);
}

static void
read_version(RowLocator *locator)
{
	MemoryContext caller = MemoryContextSwitchTo(locator->cursor_memory);

	locator->reader.entry = (DirectoryEntry){.first_row = ROW_NUMBER_LIMIT};
	locator->cursor.meta = NULL;
	MemoryContextReset(locator->cursor_memory);
	sp_metapage_read(locator->layout.relation, &locator->meta);
	sp_cursor_init(&locator->cursor, &locator->layout, &locator->meta);
	MemoryContextSwitchTo(caller);
}

/* Inserts and marks leave the directory as it is, and with it all that has been read. */
static bool
catch_up(RowLocator *locator)
{
	Relation relation = locator->layout.relation;

	if (locator->cursor.meta == NULL || !sp_file_has_fixed_blocks(relation))
		return false;

	Buffer buffer = sp_page_lock(relation, METAPAGE_BLOCK, BUFFER_LOCK_SHARE);
	const Metapage *meta = (const Metapage *) sp_page_payload(buffer);
	bool is_same = meta->directory_version == locator->meta.directory_version;

	if (is_same)
	{
		locator->meta.marks = meta->marks;
		locator->meta.staging = meta->staging;
		locator->meta.block_count = Max(meta->block_count, locator->meta.block_count);
	}
	UnlockReleaseBuffer(buffer);
	return is_same;
}

/*
 * Bring the locator's version up to date, unless that was done for this same MVCC snapshot. Its
 * pages then stay intact for as long as the caller has any snapshot or a transaction id.
 */
void
sp_locator_refresh(RowLocator *locator, Snapshot snapshot)
{
	if ((snapshot == NULL || snapshot != locator->suffices_for) && !catch_up(locator))
		read_version(locator);
	locator->suffices_for = snapshot;
}

/* Until a rewrite is settled, the partitions that it retires hold all of its rows. */
static bool
may_hold_row(DirectoryCursor *cursor, const DirectoryEntry *entry, void *row)
{
	return entry->first_row <= *(RowNumber *) row && *(RowNumber *) row <= entry->last_row &&
		   (entry->level > 0 || (entry->flags & ENTRY_SHADOW) == 0);
}

static int
search_entry(PartitionReader *reader, const DirectoryEntry *entry, RowNumber row)
{
	if (entry->id != reader->entry.id || entry->row_count != reader->entry.row_count)
		sp_reader_open(reader, entry);
	return sp_reader_find_row(reader, row);
}

static bool
find_stored(RowLocator *locator, RowNumber row, RowPlace *place)
{
	PartitionReader *reader = &locator->reader;
	DirectoryCursor *cursor = &locator->cursor;
	const DirectoryEntry *open_run = &locator->meta.staging;
	const DirectoryEntry *entry;
	int position = -1;

	/* A miss in a staging run is slow, so those are tried only in their turn. */
	if (!sp_entry_is_staging(&reader->entry))
		position = sp_reader_find_row(reader, row);
	if (position < 0)
		sp_cursor_restart(cursor);

	/* The cursor's copy of the open run may be out of date. */
	while (position < 0 && (entry = sp_cursor_next(cursor, may_hold_row, &row)) != NULL)
		if (entry->id != open_run->id)
			position = search_entry(reader, entry, row);
	if (position < 0 && open_run->row_count > 0 && may_hold_row(cursor, open_run, &row))
	{
		sp_check_entry(locator->layout.relation, &locator->meta, open_run);
		position = search_entry(reader, open_run, row);
	}
	if (position >= 0)
		*place = (RowPlace){PLACE_STORED, row, sp_reader_origin(reader, position), position};
	return position >= 0;
}

/* For a refreshed locator. False if no such row exists, or ever will. */
bool
sp_locate_row(RowLocator *locator, RowNumber row, RowPlace *place)
{
	Relation relation = locator->layout.relation;
	int position;
	const PartitionBuilder *buffer = sp_find_buffered_row(relation, row, &position);

	if (buffer != NULL)
	{
		*place = (RowPlace){PLACE_BUFFERED, row, buffer->origins[position], position, buffer};
		return true;
	}
	if (find_stored(locator, row, place))
		return true;

	/* A reservation outlasts the storing of its rows, so this order misses no row. */
	TransactionId writer = sp_reservation_holder(relation, row);

	sp_locator_refresh(locator, NULL);
	if (find_stored(locator, row, place))
		return true;
	*place = (RowPlace){PLACE_RESERVED, row, {writer, FirstCommandId}};
	return TransactionIdIsValid(writer) && !TransactionIdIsCurrentTransactionId(writer);
}

/* Lasts until the locator or the buffer moves on. Decimals go into the current memory context. */
Datum
sp_place_value(RowLocator *locator, const RowPlace *place, int column, bool *is_null)
{
	if (place->kind == PLACE_STORED)
		return sp_reader_value(&locator->reader, column, place->position, is_null);
	*is_null = true;
	if (place->kind == PLACE_RESERVED)
		return 0;
	if (column >= place->buffer->column_count)
		return sp_layout_missing_value(&locator->layout, column, is_null);
	*is_null = !sp_bit_test(place->buffer->columns[column].present, place->position);
	return place->buffer->columns[column].values[place->position];
}
