/* The visibility of a single row. */
#include "compat.h"

#include "access/xact.h"
#include "storage/predicate.h"
#include "utils/snapmgr.h"

#include "storage/fetch.h"

/* The mark that has ended a row or is ending it, or NULL. There is at most one. */
const Mark *
sp_marks_ending(Marks marks)
{
	foreach_mark(mark, marks)
		if (sp_mark_ends_row(mark) && sp_transaction_outcome(mark->origin.xid) != OUTCOME_ABORTED)
			return mark;
	return NULL;
}

/* The deleter is left invalid for a folded mark, about which standbys have been told already. */
bool
sp_marks_show_dead(Relation relation, Marks marks, TransactionId *deleter)
{
	*deleter = InvalidTransactionId;
	if (marks.dead != 0)
		return true;

	const Mark *ending = sp_marks_ending(marks);

	if (ending == NULL || sp_transaction_outcome(ending->origin.xid) != OUTCOME_COMMITTED)
		return false;
	*deleter = ending->origin.xid;
	return GlobalVisTestIsRemovableXid(GlobalVisTestFor(relation), *deleter);
}

/* Only a row whose insertion the snapshot sees can make it conflict with the deleter. */
static RowStatus
judge_marks(RowLocator *locator, MarkRoot root, RowNumber row, Snapshot snapshot, bool is_inserted)
{
	Relation relation = locator->layout.relation;
	Marks marks = sp_row_marks(relation, root, row);
	bool is_deleted = marks.dead != 0;
	TransactionId deleter;

	foreach_mark(mark, marks)
		if (sp_mark_ends_row(mark))
			is_deleted |= sp_sees_deletion(is_inserted ? relation : NULL, mark->origin, snapshot);
		else if (mark->kind == MARK_SPECULATIVE && snapshot->snapshot_type == SNAPSHOT_DIRTY &&
				 TransactionIdIsValid(snapshot->xmin))
			snapshot->speculativeToken = mark->origin.command;
	if (!is_deleted)
		return ROW_VISIBLE;
	return sp_marks_show_dead(relation, marks, &deleter) ? ROW_DEAD : ROW_HIDDEN;
}

/* A dirty snapshot finds a row in another's buffer too, and is told to wait for that transaction. */
RowStatus
sp_fetch_row(RowLocator *locator, RowNumber row, Snapshot snapshot, RowPlace *place)
{
	Relation relation = locator->layout.relation;
	bool is_mvcc = snapshot->snapshot_type == SNAPSHOT_MVCC;
	ItemPointerData tid;

	if (snapshot->snapshot_type == SNAPSHOT_DIRTY)
	{
		snapshot->xmin = snapshot->xmax = InvalidTransactionId;
		snapshot->speculativeToken = 0;
	}

	/* Marks are quicker to reach than rows, and most old versions end here. */
	sp_locator_refresh(locator, is_mvcc ? snapshot : NULL);

	RowStatus status = judge_marks(locator, locator->meta.marks, row, snapshot, false);

	if (status != ROW_VISIBLE)
		return status;
	if (!sp_locate_row(locator, row, place))
		return ROW_DEAD;
	if (!sp_sees_insertion(relation, place->origin, snapshot))
		return sp_transaction_outcome(place->origin.xid) == OUTCOME_ABORTED ? ROW_DEAD : ROW_HIDDEN;

	/* Its writer has stored the row, and ended, since we looked. */
	if (place->kind == PLACE_RESERVED &&
		sp_transaction_outcome(place->origin.xid) != OUTCOME_RUNNING)
		return sp_fetch_row(locator, row, snapshot, place);
	if (snapshot->snapshot_type == SNAPSHOT_ANY || (is_mvcc && !IsolationIsSerializable()))
		return ROW_VISIBLE;

	/* Look again: after the predicate lock, and after an inserter that could delete it has ended. */
	sp_row_to_tid(row, &tid);
	PredicateLockTID(relation, &tid, snapshot, place->origin.xid);
	return judge_marks(locator, sp_mark_root(relation), row, snapshot, true);
}
