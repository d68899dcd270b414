/* Freezing costs only new directory entries, so all before the horizon is frozen every time. */
#include "compat.h"

#include "replication/walsender.h"
#include "replication/walsender_private.h"
#include "storage/lmgr.h"
#include "utils/memutils.h"

#include "storage/directory.h"
#include "storage/freeze.h"
#include "storage/page.h"
#include "storage/rewrite.h"
#include "storage/space.h"

/* Writers wait for the structure lock, so it is let go after this many partitions. */
#define FREEZE_STEP_PARTITIONS 64

typedef struct Freezer
{
	DirectoryEditor editor;
	TransactionId oldest_xmin;
	TransactionId newest_frozen;

	/* One rewrite can build on another with a later id, so they are settled all at once. */
	bool settles_rewrites;
	int changes_left; /* in this step */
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

static bool
is_rewritten(DirectoryEditor *editor, const DirectoryEntry *entry)
{
	return (entry->flags & (ENTRY_SHADOW | ENTRY_RETIRED)) != 0;
}

/* Runs closed since this VACUUM sealed hold only transactions after its horizon. */
static bool
is_unfrozen(DirectoryEditor *editor, const DirectoryEntry *entry)
{
	return (entry->flags & ENTRY_UNFROZEN) != 0 && !sp_entry_is_staging(entry) &&
		   ((Freezer *) editor)->changes_left > 0;
}

static List *
settle_partition(DirectoryEditor *editor, Change *change, DirectoryEntry *entry)
{
	Freezer *freezer = (Freezer *) editor;
	DirectoryEntry settled = *entry;
	bool stays;

	if (editor->concerns == is_rewritten)
		stays = settle_rewrite(freezer, &settled);
	else if ((settled.flags & ENTRY_ROW_ORIGINS) != 0)
		stays = settle_rows(freezer, change, &settled);
	else
		stays = settle_whole(freezer, &settled);

	if (stays && memcmp(&settled, entry, sizeof(settled)) == 0)
		return list_make1(entry);
	freezer->changes_left--;
	if (stays)
		return list_make1(sp_copy_entry(&settled));
	sp_release_entry(change, entry);
	return NIL;
}

static void
run_step(Freezer *freezer, Relation relation)
{
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "snowprune freeze", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	Change *change = palloc(sizeof(Change));

	sp_vacuum_delay_point();
	sp_change_begin(change, relation);
	freezer->changes_left = FREEZE_STEP_PARTITIONS;
	freezer->newest_frozen = InvalidTransactionId;
	freezer->settles_rewrites = FullTransactionIdPrecedes(
		change->meta.newest_rewrite, sp_full_transaction_id(freezer->oldest_xmin));
	sp_directory_edit(change, &freezer->editor);
	if (TransactionIdIsValid(freezer->newest_frozen))
		sp_log_standby_conflict(relation, sp_full_transaction_id(freezer->newest_frozen));
	sp_change_commit(change);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(memory);
}

/* Freeze what committed before oldest_xmin, and remove what aborted. */
void
sp_freeze(Relation relation, TransactionId oldest_xmin)
{
	Freezer freezer = {{is_rewritten, settle_partition}, oldest_xmin};

	run_step(&freezer, relation);
	freezer.editor.concerns = is_unfrozen;
	do
		run_step(&freezer, relation);
	while (freezer.changes_left == 0);
}

/* A stale answer is as good as one from a moment earlier, so no lock is taken. */
static bool
feeds_standby(Relation relation)
{
	for (int index = 0; index < max_wal_senders && RelationNeedsWAL(relation); index++)
		if (WalSndCtl->walsnds[index].pid != 0)
			return true;
	return false;
}

/*
 * A scan that began before the freezing goes on with its old version of the directory, and needs
 * the commit log for the transactions in it. While there may be one, here or on a standby, relfrozenxid advances only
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
	if (other_users == 0 && !feeds_standby(relation))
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
