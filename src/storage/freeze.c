/* Freezing costs only new directory entries, so all before the horizon is frozen every time. */
#include "compat.h"

#include "storage/lmgr.h"

#include "storage/directory.h"
#include "storage/freeze.h"
#include "storage/page.h"
#include "storage/rewrite.h"
#include "storage/space.h"

typedef struct Freezer
{
	DirectoryEditor editor;
	TransactionId oldest_xmin;
	TransactionId newest_frozen;

	/* One rewrite can build on another with a later id, so they are settled all at once. */
	bool settles_rewrites;
} Freezer;

/* What an origin can become: frozen, invalid if it aborted, or itself. */
static Origin
settle(Freezer *freezer, Origin origin)
{
	if (!TransactionIdIsNormal(origin.xid))
		return origin;

	Outcome outcome = sp_transaction_outcome(origin.xid);

	if (outcome == OUTCOME_ABORTED)
		return (Origin){InvalidTransactionId, 0};
	if (outcome == OUTCOME_RUNNING || !TransactionIdPrecedes(origin.xid, freezer->oldest_xmin))
		return origin;
	if (TransactionIdFollows(origin.xid, freezer->newest_frozen))
		freezer->newest_frozen = origin.xid;
	return (Origin){FrozenTransactionId, 0};
}

/* These three return whether the partition stays. */
static bool
settle_rows(Freezer *freezer, Change *change, DirectoryEntry *entry)
{
	RowOrigins *origins = sp_origins_read(change->relation, entry);
	int64 remaining = (int64) entry->row_count;
	bool changed = false;
	int count;
	OriginRun *runs = sp_origins_in_order(origins, &count);

	for (OriginRun *run = runs; run < runs + count; run++)
	{
		Origin settled = settle(freezer, run->origin);

		changed |= !sp_origins_equal(settled, run->origin);
		run->origin = settled;
		if (!TransactionIdIsValid(settled.xid))
			remaining -= run->last - run->first + 1;
	}
	if (changed && remaining > 0)
		sp_origins_store(change, entry, runs, count);
	pfree(runs);
	pfree(origins);
	return remaining > 0;
}

static bool
settle_whole(Freezer *freezer, DirectoryEntry *entry)
{
	Origin settled = settle(freezer, entry->created);

	if (!TransactionIdIsNormal(settled.xid))
		entry->flags &= ~ENTRY_UNFROZEN;
	return TransactionIdIsValid(settled.xid);
}

static bool
settle_rewrite(Freezer *freezer, DirectoryEntry *entry)
{
	if ((entry->flags & ENTRY_RETIRED) != 0)
	{
		entry->removed = settle(freezer, entry->removed);
		if (!TransactionIdIsValid(entry->removed.xid))
			entry->flags &= ~ENTRY_RETIRED;
		else if (freezer->settles_rewrites)
			return false;
	}
	if ((entry->flags & ENTRY_SHADOW) == 0)
		return true;
	entry->created = settle(freezer, entry->created);
	if (freezer->settles_rewrites)
		entry->flags &= ~ENTRY_SHADOW;
	return TransactionIdIsValid(entry->created.xid);
}

/* Runs closed since this VACUUM sealed hold only transactions after its horizon. */
static bool
is_unsettled(DirectoryEditor *editor, const DirectoryEntry *entry)
{
	return (entry->flags & (ENTRY_UNFROZEN | ENTRY_SHADOW | ENTRY_RETIRED)) != 0 &&
		   !sp_entry_is_staging(entry);
}

static List *
settle_partition(DirectoryEditor *editor, Change *change, DirectoryEntry *entry)
{
	Freezer *freezer = (Freezer *) editor;
	DirectoryEntry settled = *entry;
	bool stays = settle_rewrite(freezer, &settled);

	if (stays && (settled.flags & ENTRY_UNFROZEN) != 0)
		stays = (settled.flags & ENTRY_ROW_ORIGINS) != 0 ? settle_rows(freezer, change, &settled)
														 : settle_whole(freezer, &settled);
	if (!stays)
	{
		sp_release_entry(change, entry);
		return NIL;
	}
	return list_make1(memcmp(&settled, entry, sizeof(settled)) == 0 ? entry
																	: sp_copy_entry(&settled));
}

/* Freeze what committed before oldest_xmin, and remove what aborted. */
void
sp_freeze(Relation relation, TransactionId oldest_xmin)
{
	Freezer freezer = {{is_unsettled, settle_partition}, oldest_xmin};
	Change *change = palloc(sizeof(Change));

	sp_change_begin(change, relation);
	freezer.settles_rewrites =
		FullTransactionIdPrecedes(change->meta.newest_rewrite, sp_full_transaction_id(oldest_xmin));
	sp_directory_edit(change, &freezer.editor);
	if (TransactionIdIsValid(freezer.newest_frozen))
		sp_log_standby_conflict(relation, sp_full_transaction_id(freezer.newest_frozen));
	sp_change_commit(change);
}

/*
 * A scan that began before the freezing goes on with its old version of the directory, and needs
 * the commit log for the transactions in it. While there may be one, relfrozenxid advances only
 * to where an earlier VACUUM got.
 */
TransactionId
sp_choose_frozen_xid(Relation relation, TransactionId oldest_xmin)
{
	Change *change = palloc(sizeof(Change));
	Metapage *meta = &change->meta;
	TransactionId frozen_xid = InvalidTransactionId;
	LOCKTAG table_lock;
	int other_users;

	SET_LOCKTAG_RELATION(table_lock, MyDatabaseId, RelationGetRelid(relation));
	GetLockConflicts(&table_lock, AccessExclusiveLock, &other_users);
	if (other_users == 0)
		return oldest_xmin;

	sp_change_begin(change, relation);
	if (!FullTransactionIdIsValid(meta->settled_stamp) ||
		sp_stamp_has_passed(relation, meta->settled_stamp))
	{
		/* An id from more than half the counter ago would look like the future. */
		if (ReadNextFullTransactionId().value - meta->settled_stamp.value < MaxTransactionId / 4)
			frozen_xid = meta->settled_xid;
		meta->settled_xid = oldest_xmin;
		meta->settled_stamp = ReadNextFullTransactionId();
	}
	sp_change_commit(change);
	return frozen_xid;
}
