/*
 * Visibility, by heap's rules. There are no hint bits: WAL records patch pages byte by byte, so a
 * standby's pages must not differ from the primary's.
 */
#include "compat.h"

#include "access/heapam.h"
#include "access/subtrans.h"
#include "access/xact.h"
#include "storage/predicate.h"
#include "storage/procarray.h"
#include "utils/snapmgr.h"

#include "storage/visibility.h"

/* A transaction that a crash ended has no record, and counts as aborted. */
Outcome
sp_transaction_outcome(TransactionId xid)
{
	if (!TransactionIdIsNormal(xid))
		return TransactionIdIsValid(xid) ? OUTCOME_COMMITTED : OUTCOME_ABORTED;
	if (TransactionIdIsInProgress(xid))
		return OUTCOME_RUNNING;
	return TransactionIdDidCommit(xid) ? OUTCOME_COMMITTED : OUTCOME_ABORTED;
}

/*
 * Under SERIALIZABLE, passing over a concurrent transaction's work is a conflict with it. Callers
 * give no relation where the user's query reads nothing by it.
 */
static void
note_unseen_writer(Relation relation, TransactionId xid, Snapshot snapshot)
{
	if (relation == NULL || !CheckForSerializableConflictOutNeeded(relation, snapshot) ||
		sp_transaction_outcome(xid) == OUTCOME_ABORTED)
		return;
	xid = SubTransGetTopmostTransaction(xid);
	if (!TransactionIdPrecedes(xid, TransactionXmin))
		CheckForSerializableConflictOut(relation, xid, snapshot);
}

static bool
mvcc_sees(Relation relation, Origin origin, Snapshot snapshot)
{
	if (!TransactionIdIsNormal(origin.xid))
		return TransactionIdIsValid(origin.xid);
	if (TransactionIdIsCurrentTransactionId(origin.xid))
		return origin.command < snapshot->curcid;
	if (!XidInMVCCSnapshot(origin.xid, snapshot))
		return TransactionIdDidCommit(origin.xid);
	note_unseen_writer(relation, origin.xid, snapshot);
	return false;
}

/* Not even SnapshotAny sees aborted rows, whose columns may no longer be the table's. */
bool
sp_sees_insertion(Relation relation, Origin origin, Snapshot snapshot)
{
	if (snapshot->snapshot_type == SNAPSHOT_MVCC)
		return mvcc_sees(relation, origin, snapshot);
	if (TransactionIdIsCurrentTransactionId(origin.xid))
		return true;

	Outcome outcome = sp_transaction_outcome(origin.xid);

	if (outcome != OUTCOME_RUNNING)
		return outcome == OUTCOME_COMMITTED;
	if (snapshot->snapshot_type == SNAPSHOT_DIRTY)
		snapshot->xmin = origin.xid;
	return snapshot->snapshot_type != SNAPSHOT_SELF;
}

bool
sp_sees_deletion(Relation relation, Origin origin, Snapshot snapshot)
{
	if (snapshot->snapshot_type == SNAPSHOT_MVCC)
		return mvcc_sees(relation, origin, snapshot);
	if (snapshot->snapshot_type == SNAPSHOT_ANY)
		return false;

	Outcome outcome = sp_transaction_outcome(origin.xid);

	if (snapshot->snapshot_type == SNAPSHOT_NON_VACUUMABLE)
		return outcome == OUTCOME_COMMITTED &&
			   GlobalVisTestIsRemovableXid(snapshot->vistest, origin.xid);
	if (outcome != OUTCOME_RUNNING || TransactionIdIsCurrentTransactionId(origin.xid))
		return outcome != OUTCOME_ABORTED;
	if (snapshot->snapshot_type == SNAPSHOT_DIRTY)
		snapshot->xmax = origin.xid;
	return false;
}

/*
 * Of a retired partition and its shadow, exactly one is seen. Snapshots that are not MVCC get the
 * retired one, which has all the rows.
 */
bool
sp_sees_entry(const DirectoryEntry *entry, Snapshot snapshot)
{
	if (snapshot->snapshot_type != SNAPSHOT_MVCC)
		return (entry->flags & ENTRY_SHADOW) == 0;
	return ((entry->flags & ENTRY_SHADOW) == 0 || mvcc_sees(NULL, entry->created, snapshot)) &&
		   ((entry->flags & ENTRY_RETIRED) == 0 || !mvcc_sees(NULL, entry->removed, snapshot));
}

/* Whether the entry alone shows that the snapshot sees the insertion of all its rows. */
bool
sp_sees_whole_entry(Relation relation, const DirectoryEntry *entry, Snapshot snapshot)
{
	return sp_entry_has_one_origin(entry) &&
		   sp_sees_insertion(relation, sp_entry_origin(entry), snapshot);
}

/* Before 17, old_snapshot_threshold moves a horizon past snapshots, which only heap then stops. */
TransactionId
sp_limit_to_snapshots(Relation relation, TransactionId horizon)
{
	TransactionId oldest = GetOldestNonRemovableTransactionId(relation);

	return TransactionIdPrecedes(oldest, horizon) ? oldest : horizon;
}

/* Fill in a snapshot that sees as deleted only the rows that no snapshot needs any more. */
Snapshot
sp_snapshot_of_needed_rows(SnapshotData *snapshot, Relation relation)
{
	/* This brings the horizon up to date. */
	GetOldestNonRemovableTransactionId(relation);
	InitNonVacuumableSnapshot(*snapshot, GlobalVisTestFor(relation));
	return snapshot;
}

/* For a transaction that has begun, and is not past the wraparound horizon. */
FullTransactionId
sp_full_transaction_id(TransactionId xid)
{
	FullTransactionId next = ReadNextFullTransactionId();

	return FullTransactionIdFromU64(next.value - (uint32) (XidFromFullTransactionId(next) - xid));
}
