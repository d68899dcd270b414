/* Choosing the partitions that compact() and VACUUM rewrite. */
#include "compat.h"

#include "access/xact.h"
#include "utils/snapmgr.h"

#include "storage/compact.h"
#include "storage/rewrite.h"
#include "storage/seal.h"

/* VACUUM rewrites a partition once one row in this many is dead, which bounds the waste. */
#define PURGE_DIVISOR 4

typedef enum Need
{
	NEED_NOT_THERE, /* it does not part its neighbours */
	NEED_NONE,
	NEED_NEIGHBOUR, /* worth rewriting only together with another */
	NEED_REWRITE
} Need;

typedef Need (*NeedTest)(TableScan *scan, const DirectoryEntry *entry, Snapshot snapshot);

static int64
removable_rows(TableScan *scan, const DirectoryEntry *entry)
{
	sp_scan_open_partition(scan, entry);
	return (int64) entry->row_count - sp_scan_count_visible(scan);
}

static Need
need_of_purging(TableScan *scan, const DirectoryEntry *entry, Snapshot snapshot)
{
	if ((entry->flags & (ENTRY_STAGING | ENTRY_SHADOW | ENTRY_RETIRED)) != 0)
		return NEED_NONE;
	if (removable_rows(scan, entry) * PURGE_DIVISOR >= (int64) entry->row_count)
		return NEED_REWRITE;
	return (entry->flags & ENTRY_SMALL) != 0 ? NEED_NEIGHBOUR : NEED_NONE;
}

/* Under REPEATABLE READ, another's rewrite may have committed that the snapshot does not see. */
static Need
need_of_compacting(TableScan *scan, const DirectoryEntry *entry, Snapshot snapshot)
{
	if (!sp_sees_entry(entry, snapshot))
		return NEED_NOT_THERE;
	if (sp_entry_is_staging(entry) ||
		((entry->flags & ENTRY_RETIRED) != 0 &&
		 sp_transaction_outcome(entry->removed.xid) != OUTCOME_ABORTED))
		return NEED_NONE;
	return removable_rows(scan, entry) > 0 ? NEED_REWRITE : NEED_NONE;
}

/* A list of lists of neighbouring entries. */
static List *
choose(const Rewrite *rewrite, NeedTest test)
{
	TableScan *scan = sp_scan_stored_rows(rewrite->relation, rewrite->deletions);
	List *batches = NIL;
	List *batch = NIL;
	bool is_worthwhile = false;
	const DirectoryEntry *entry;

	do
	{
		entry = sp_cursor_next(&scan->cursor, NULL, NULL);

		Need need = entry != NULL ? test(scan, entry, rewrite->deletions) : NEED_NONE;

		if (need >= NEED_NEIGHBOUR)
		{
			is_worthwhile |= need == NEED_REWRITE || batch != NIL;
			batch = lappend(batch, sp_copy_entry(entry));
		}
		else if (need == NEED_NONE)
		{
			if (is_worthwhile)
				batches = lappend(batches, batch);
			batch = NIL;
			is_worthwhile = false;
		}
	} while (entry != NULL);
	sp_scan_end(scan);
	return batches;
}

static int64
rewrite_chosen(const Rewrite *rewrite, NeedTest test)
{
	int64 replaced = 0;
	ListCell *cell;

	foreach(cell, choose(rewrite, test))
	{
		sp_rewrite_neighbours(rewrite, lfirst(cell));
		replaced += list_length(lfirst(cell));
	}
	return replaced;
}

/* Drop the rows that are dead to all where there are many, and merge small neighbours. */
int64
sp_purge(Relation relation)
{
	Rewrite rewrite = {relation, SnapshotAny};

	return rewrite_chosen(&rewrite, need_of_purging);
}

/* Whoever sees this command sees all that its snapshot does, the deletions included. */
int64
sp_compact(Relation relation)
{
	Change *change = palloc(sizeof(Change));

	sp_seal_all(relation);
	CommandCounterIncrement();

	Rewrite rewrite = {relation,
					   RegisterSnapshot(GetTransactionSnapshot()),
					   {GetCurrentTransactionId(), GetCurrentCommandId(true)}};
	int64 replaced = rewrite_chosen(&rewrite, need_of_compacting);

	/* Pages freed earlier can hold deleted values too. */
	sp_change_begin(change, relation);
	change->meta.needs_scrubbing = true;
	sp_change_commit(change);
	UnregisterSnapshot(rewrite.deletions);
	CommandCounterIncrement();
	return replaced;
}
