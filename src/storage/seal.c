/*
 * Sealing. It is physical, like pruning a heap page: no snapshot sees a difference, and it does
 * not roll back. ShareUpdateExclusiveLock keeps it to one process at a time.
 */
#include "compat.h"

#include "storage/lmgr.h"
#include "utils/snapmgr.h"

#include "storage/rewrite.h"
#include "storage/seal.h"

/* What is left of a run that updates churned through joins a neighbour of up to this many rows. */
#define MAX_CHURNED_NEIGHBOUR 4096

static bool
has_staging(DirectoryCursor *cursor, const DirectoryEntry *entry, void *argument)
{
	return (entry->flags & ENTRY_STAGING) != 0;
}

static bool
can_join(const Metapage *meta, const DirectoryEntry *neighbour, const DirectoryEntry *run)
{
	if (neighbour == NULL || !sp_entry_can_grow(neighbour, run->column_count))
		return false;
	if ((run->flags & ENTRY_SMALL) != 0)
		return neighbour->row_count <= MAX_CHURNED_NEIGHBOUR;
	return neighbour->id == meta->unfinished_id;
}

/* A list of lists of entries, each ending with a closed run. */
static List *
list_closed_runs(Relation relation)
{
	Metapage *meta = palloc(sizeof(Metapage));
	const DirectoryEntry *entry;
	List *batches = NIL;
	DirectoryCursor cursor;
	Layout layout;

	sp_metapage_read(relation, meta);
	meta->staging.row_count = 0;
	sp_layout_init(&layout, relation, RelationGetDescr(relation));
	sp_cursor_init(&cursor, &layout, meta);
	while ((entry = sp_cursor_next(&cursor, has_staging, NULL)) != NULL)
	{
		DirectoryEntry *run = sp_copy_entry(entry);
		int64 ordinal = cursor.ordinal;

		entry = sp_cursor_seek(&cursor, ordinal - 1, BackwardScanDirection, NULL, NULL);
		batches =
			lappend(batches, can_join(meta, entry, run) ? list_make2(sp_copy_entry(entry), run)
														: list_make1(run));
		cursor.ordinal = ordinal;
	}
	return batches;
}

/* Rows are left out once their deletion is folded. */
static void
fold_recent_marks(Relation relation, const DirectoryEntry *entry)
{
	MarkRoot root = sp_mark_root(relation);
	uint64 last = entry->last_row / RANGE_ROWS;
	uint64 span = Min(last - entry->first_row / RANGE_ROWS, MAX_PARTITION_ROWS / RANGE_ROWS);
	MarkRange range;

	for (uint64 number = last - span; number <= last; number++)
		if (sp_range_open(&range, relation, root, number, BUFFER_LOCK_EXCLUSIVE))
		{
			sp_range_tidy(&range, InvalidTransactionId);
			sp_range_close(&range);
		}
}

/* The runs are listed first: each change frees groups of the version before it. */
static int64
seal_closed_runs(Relation relation)
{
	Rewrite rewrite = {relation, SnapshotAny};
	int64 made = 0;
	ListCell *batch;
	ListCell *entry;

	foreach(batch, list_closed_runs(relation))
	{
		foreach(entry, lfirst(batch))
			fold_recent_marks(relation, lfirst(entry));
		made += sp_rewrite_neighbours(&rewrite, lfirst(batch));
	}
	return made;
}

/* Seal the open run too; return the number of partitions made. The caller holds the lock. */
int64
sp_seal_all(Relation relation)
{
	Change *change = palloc(sizeof(Change));

	sp_change_begin(change, relation);
	if (change->meta.staging.row_count > 0)
	{
		/* Whoever seals now wants these rows by themselves; VACUUM merges neighbours later. */
		change->meta.unfinished_id = 0;
		sp_staging_close(change);
		sp_change_commit(change);
	}
	else
		sp_change_abandon(change);
	return seal_closed_runs(relation);
}

/* For the inserter that closed a run. What it has to leave, the next one or VACUUM seals. */
void
sp_seal_unless_busy(Relation relation)
{
	if (!ConditionalLockRelation(relation, ShareUpdateExclusiveLock))
		return;
	seal_closed_runs(relation);
	UnlockRelation(relation, ShareUpdateExclusiveLock);
}
