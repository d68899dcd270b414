/* Reading the metapage, and changing a table by replacing it. */
#ifndef SNOWPRUNE_STORAGE_METAPAGE_H
#define SNOWPRUNE_STORAGE_METAPAGE_H

#include "storage/format.h"
#include "utils/rel.h"

/* A pointer in a page other than the metapage. */
typedef struct Link
{
	BlockNumber block; /* zero for no link */
	uint32 offset;
	BlockNumber target;
} Link;

/*
 * One atomic change to a table's structure. Everything it writes is unreachable until the commit
 * replaces the metapage, so an error or a crash before then leaves no trace and leaks no page.
 */
typedef struct Change
{
	Relation relation;
	Metapage meta;
	Link link; /* set by the same WAL record */

	/* The free list, once the change has needed it. */
	FreeExtent *free;
	int free_count;
	int free_capacity;
	bool free_changed;
	bool released_pages;
} Change;

extern void sp_metapage_read(Relation relation, Metapage *meta);
extern uint64 sp_metapage_row_count(const Metapage *meta);
extern void sp_check_entry(Relation relation, const Metapage *meta, const DirectoryEntry *entry);

extern void sp_ensure_fixed_blocks(Relation relation);
extern void sp_change_begin(Change *change, Relation relation);
extern void sp_change_commit(Change *change);
extern void sp_change_abandon(Change *change);
extern void sp_note_writer(Relation relation);

#endif
