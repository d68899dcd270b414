/* Row lookups. Each checks that the version it has cached is still the table's. */
#include "compat.h"

#include "access/xact.h"
#include "utils/inval.h"
#include "utils/memutils.h"

#include "storage/locator.h"
#include "storage/page.h"
#include "storage/write_buffer.h"

/* For callbacks that have no state of their own. A statement seldom alternates among more. */
#define SHARED_LOCATORS 4

static struct
{
	Oid table; /* invalid once the locator is out of date */
	RowLocator *locator;
} shared[SHARED_LOCATORS];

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

/* Deleting its memory context ends it. */
RowLocator *
sp_locator_create(Relation relation)
{
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "snowprune locator", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	RowLocator *locator = palloc(sizeof(RowLocator));

	locator->memory = memory;
	locator->cursor_memory =
		AllocSetContextCreate(memory, "snowprune directory", ALLOCSET_DEFAULT_SIZES);
	locator->cursor.meta = NULL;
	sp_layout_init(&locator->layout, relation, RelationGetDescr(relation));
	sp_reader_init(&locator->reader, &locator->layout);
	MemoryContextSwitchTo(caller);
	return locator;
}

/* Valid until the next call. */
RowLocator *
sp_shared_locator(Relation relation)
{
	static int next_victim = 0;

	for (int index = 0; index < SHARED_LOCATORS; index++)
		if (shared[index].table == RelationGetRelid(relation) &&
			shared[index].locator->layout.relation == relation)
			return shared[index].locator;

	int index = next_victim;

	next_victim = (next_victim + 1) % SHARED_LOCATORS;
	shared[index].table = InvalidOid;
	if (shared[index].locator != NULL)
		MemoryContextDelete(shared[index].locator->memory);
	shared[index].locator = NULL;

	MemoryContext caller = MemoryContextSwitchTo(TopTransactionContext);

	shared[index].locator = sp_locator_create(relation);
	shared[index].table = RelationGetRelid(relation);
	MemoryContextSwitchTo(caller);
	return shared[index].locator;
}

/* This can run in the middle of a lookup, so it frees nothing. */
static void
at_table_change(Datum argument, Oid table)
{
	for (int index = 0; index < SHARED_LOCATORS; index++)
		if (!OidIsValid(table) || shared[index].table == table)
			shared[index].table = InvalidOid;
}

void
sp_forget_locators(void)
{
	at_table_change(0, InvalidOid);
}

static void
at_transaction_end(XactEvent event, void *argument)
{
	memset(shared, 0, sizeof(shared));
}

void
sp_locators_init(void)
{
	CacheRegisterRelcacheCallback(at_table_change, 0);
	RegisterXactCallback(at_transaction_end, NULL);
}

static bool
is_current(const RowLocator *locator, RowNumber row)
{
	Relation relation = locator->layout.relation;

	if (locator->cursor.meta == NULL || !sp_file_has_fixed_blocks(relation))
		return false;

	Buffer buffer = sp_page_lock(relation, METAPAGE_BLOCK, BUFFER_LOCK_SHARE);
	const Metapage *meta = (const Metapage *) sp_page_payload(buffer);
	bool may_be_newly_staged = meta->staging.row_count != locator->meta.staging.row_count &&
							   row >= meta->staging.first_row;
	bool is_same = meta->directory_version == locator->meta.directory_version;

	UnlockReleaseBuffer(buffer);
	return is_same && !may_be_newly_staged;
}

static bool
spans_row(DirectoryCursor *cursor, const DirectoryEntry *entry, void *row)
{
	return entry->first_row <= *(RowNumber *) row && *(RowNumber *) row <= entry->last_row;
}

/* The row's position in the partition that the locator's reader then has open, or -1. */
int
sp_locate_row(RowLocator *locator, RowNumber row)
{
	PartitionReader *reader = &locator->reader;
	const DirectoryEntry *entry;
	int position = -1;

	sp_flush_row(locator->layout.relation, row);
	if (!is_current(locator, row))
		read_version(locator);

	/* A miss in a staging run is slow, so those are tried only in their turn. */
	if (!sp_entry_is_staging(&reader->entry))
		position = sp_reader_find_row(reader, row);
	sp_cursor_restart(&locator->cursor);
	while (position < 0 && (entry = sp_cursor_next(&locator->cursor, spans_row, &row)) != NULL)
	{
		if (entry->id != reader->entry.id)
			sp_reader_open(reader, entry);
		position = sp_reader_find_row(reader, row);
	}
	return position;
}
