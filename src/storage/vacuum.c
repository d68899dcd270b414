/*
 * VACUUM. Freezing costs only new directory entries, so everything older than the horizon is
 * frozen every time.
 */
#include "compat.h"

#include "storage/lmgr.h"

#include "storage/directory.h"
#include "storage/page.h"
#include "storage/reservation.h"
#include "storage/row_origins.h"
#include "storage/seal.h"
#include "storage/space.h"
#include "storage/vacuum.h"

typedef struct Freezer
{
	DirectoryEditor editor;
	TransactionId oldest_xmin;
	TransactionId newest_frozen;
	VacuumResult *result;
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

/* Returns how many rows are left, or -1 if nothing changes. */
static int64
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
	return changed ? remaining : -1;
}

static int64
settle_whole(Freezer *freezer, DirectoryEntry *entry)
{
	Origin settled = settle(freezer, entry->created);

	if (sp_origins_equal(settled, entry->created))
		return -1;
	entry->flags &= ~ENTRY_UNFROZEN;
	return TransactionIdIsValid(settled.xid) ? (int64) entry->row_count : 0;
}

/* Runs closed since this VACUUM sealed hold only transactions after its horizon. */
static bool
is_unsettled(DirectoryEditor *editor, const DirectoryEntry *entry)
{
	return (entry->flags & ENTRY_UNFROZEN) != 0 && !sp_entry_is_staging(entry);
}

static List *
settle_partition(DirectoryEditor *editor, Change *change, DirectoryEntry *entry)
{
	Freezer *freezer = (Freezer *) editor;
	DirectoryEntry settled = *entry;
	int64 remaining = (entry->flags & ENTRY_ROW_ORIGINS) != 0
						  ? settle_rows(freezer, change, &settled)
						  : settle_whole(freezer, &settled);

	if (remaining < 0)
		return list_make1(entry);
	if (remaining > 0)
	{
		freezer->result->frozen_partitions++;
		return list_make1(memcpy(palloc(sizeof(settled)), &settled, sizeof(settled)));
	}
	sp_space_release(change, entry->data);
	sp_space_release(change, entry->side);
	freezer->result->removed_partitions++;
	return NIL;
}

static void
freeze(Change *change, Relation relation, TransactionId oldest_xmin, VacuumResult *result)
{
	Freezer freezer = {{is_unsettled, settle_partition}, oldest_xmin, InvalidTransactionId, result};

	sp_change_begin(change, relation);
	if (!sp_directory_edit(change, &freezer.editor))
	{
		sp_change_abandon(change);
		return;
	}
	if (TransactionIdIsValid(freezer.newest_frozen))
		sp_log_standby_conflict(relation, sp_full_transaction_id(freezer.newest_frozen));
	sp_change_commit(change);
}

/*
 * A scan that began before the freezing goes on with its old version of the directory, and needs
 * the commit log for the transactions in it. While there may be one, relfrozenxid advances only
 * to where an earlier VACUUM got.
 */
static TransactionId
choose_frozen_xid(Change *change, Relation relation, TransactionId oldest_xmin)
{
	Metapage *meta = &change->meta;
	TransactionId frozen_xid = InvalidTransactionId;
	LOCKTAG table_lock;
	int other_users;

	SET_LOCKTAG_RELATION(table_lock, MyDatabaseId, RelationGetRelid(relation));
	GetLockConflicts(&table_lock, AccessExclusiveLock, &other_users);
	if (other_users == 0 || !sp_file_has_fixed_blocks(relation))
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

static void
truncate_free_end(Change *change, Relation relation)
{
	sp_change_begin(change, relation);

	bool has_free_end = sp_space_end_of_use(change) < RelationGetNumberOfBlocks(relation);

	sp_change_abandon(change);
	if (!has_free_end || !ConditionalLockRelation(relation, AccessExclusiveLock))
		return;

	sp_change_begin(change, relation);
	sp_space_trim(change);
	sp_change_commit(change);

	/* The file must never be shorter than a metapage that survives a crash says. */
	XLogFlush(XactLastRecEnd);
	if (change->meta.block_count < RelationGetNumberOfBlocks(relation))
		RelationTruncate(relation, change->meta.block_count);
	UnlockRelation(relation, AccessExclusiveLock);
}

/* The caller holds ShareUpdateExclusiveLock. */
VacuumResult
sp_vacuum(Relation relation, TransactionId oldest_xmin, bool may_truncate)
{
	Change *change = palloc(sizeof(Change));
	VacuumResult result = {.sealed_partitions = sp_seal_all(relation)};

	freeze(change, relation, oldest_xmin, &result);
	result.live_rows = (double) sp_metapage_row_count(&change->meta);
	sp_drop_ended_reservations(relation);
	result.frozen_xid = choose_frozen_xid(change, relation, oldest_xmin);
	if (may_truncate)
		truncate_free_end(change, relation);
	return result;
}
