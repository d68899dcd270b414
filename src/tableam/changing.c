/* Deleting, updating and locking rows. An update is a mark on the old row and an insert. */
#include "compat.h"

#include "access/xact.h"
#include "storage/predicate.h"
#include "utils/datum.h"
#include "utils/snapmgr.h"

#include "storage/fetch.h"
#include "storage/own_deletions.h"
#include "storage/row_locks.h"
#include "tableam/callbacks.h"
#include "tableam/handler.h"
#include "tableam/slot.h"

static void
describe_failure(const Claim *claim, TM_Result result, TM_FailureData *failure)
{
	const Mark *ending = &claim->ending;

	if (ending->kind == MARK_MOVE)
		ItemPointerSetMovedPartitions(&failure->ctid);
	else if (sp_mark_has_successor(ending))
		sp_row_to_tid(sp_mark_successor(ending, sp_row_bit(claim->row)), &failure->ctid);
	else
		sp_row_to_tid(claim->row, &failure->ctid);
	failure->xmax = ending->origin.xid;
	failure->cmax = result == TM_SelfModified ? ending->origin.command : InvalidCommandId;
}

static TM_Result
end_row(Relation relation, Claim *claim, Snapshot crosscheck, TM_FailureData *failure)
{
	ItemPointerData tid;

	/* A foreign key's action under REPEATABLE READ must not touch a row it could not have seen. */
	bool is_unseen =
		crosscheck != InvalidSnapshot && !sp_row_is_visible(relation, claim->row, crosscheck);

	if (is_unseen)
		claim->kind = claim->kind == MARK_UPDATE ? MARK_NO_KEY_EXCLUSIVE : MARK_EXCLUSIVE;

	TM_Result result = sp_claim_row(relation, claim);

	if (result == TM_Invisible)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("attempted to %s invisible tuple",
					   claim->kind >= MARK_DELETE ? "delete" : "update"));
	if (result == TM_Ok && is_unseen)
		result = TM_Updated;
	if (result != TM_Ok)
	{
		describe_failure(claim, result, failure);
		return result;
	}

	sp_note_own_deletion(relation, claim->row, claim->command);

	/* Readers lock a row before they look at its marks, so either they see ours or we see them. */
	sp_row_to_tid(claim->row, &tid);
	CheckForSerializableConflictIn(relation, &tid, ItemPointerGetBlockNumber(&tid));
	return TM_Ok;
}

static TM_Result
delete_row(Relation relation, ItemPointer tid, CommandId command, Snapshot snapshot,
		   Snapshot crosscheck, bool wait, TM_FailureData *failure, bool is_moving)
{
	Claim claim = {sp_row_from_tid(tid), is_moving ? MARK_MOVE : MARK_DELETE, command,
				   .wait_policy = wait ? LockWaitBlock : LockWaitSkip};

	sp_refuse_if_published(relation, CMD_DELETE);
	sp_note_writer(relation);

	TM_Result result = end_row(relation, &claim, crosscheck, failure);

	if (result == TM_Ok)
		pgstat_count_heap_delete(relation);
	return result;
}

static bool
column_differs(RowLocator *locator, const RowPlace *old, TupleTableSlot *slot, int column)
{
	const ColumnType *type = &locator->layout.types[column];
	bool was_null;
	Datum before = sp_place_value(locator, old, column, &was_null);

	if (was_null || slot->tts_isnull[column])
		return was_null != slot->tts_isnull[column];
	if (type->by_value)
		return sp_key_from_datum(KEY_OPAQUE, type->length, before) !=
			   sp_key_from_datum(KEY_OPAQUE, type->length, slot->tts_values[column]);
	return !datum_image_eq(before, slot->tts_values[column], false, type->length);
}

/* Whether the update changes a column that a foreign key could refer to. */
static bool
changes_key(Relation relation, RowNumber row, TupleTableSlot *slot)
{
	Bitmapset *keys = RelationGetIndexAttrBitmap(relation, INDEX_ATTR_BITMAP_KEY);

	if (keys == NULL)
		return false;

	RowLocator *locator = sp_locator_acquire(relation);
	MemoryContext caller = MemoryContextSwitchTo(locator->scratch);
	RowPlace old;

	sp_locator_refresh(locator, NULL);

	bool differs = !sp_locate_row(locator, row, &old);

	for (int member = -1; !differs && (member = bms_next_member(keys, member)) >= 0;)
		differs =
			column_differs(locator, &old, slot, member + FirstLowInvalidHeapAttributeNumber - 1);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(locator->scratch);
	sp_locator_release(locator);
	bms_free(keys);
	return differs;
}

static TM_Result
update_row(Relation relation, ItemPointer tid, TupleTableSlot *slot, CommandId command,
		   Snapshot snapshot, Snapshot crosscheck, bool wait, TM_FailureData *failure,
		   LockTupleMode *mode, TU_UpdateIndexes *indexes)
{
	RowNumber row = sp_row_from_tid(tid);

	sp_refuse_if_published(relation, CMD_UPDATE);
	slot_getallattrs(slot);
	*mode = changes_key(relation, row, slot) ? LockTupleExclusive : LockTupleNoKeyExclusive;
	*indexes = TU_None;

	WriteBuffer *buffer = sp_write_buffer_for(relation, command);
	Claim claim = {row, *mode == LockTupleExclusive ? MARK_KEY_UPDATE : MARK_UPDATE, command,
				   sp_write_buffer_next_row(buffer, relation), wait ? LockWaitBlock : LockWaitSkip};
	TM_Result result = end_row(relation, &claim, crosscheck, failure);

	if (result != TM_Ok)
		return result;
	sp_write_buffer_note_update(buffer, row);
	sp_add_row(buffer, relation, slot, (Origin){GetCurrentTransactionId(), command});
	if (sp_constraints_read_values(relation))
		sp_write_buffer_stage_now(buffer, relation);

	/* On heap the new version shows the old one's locker, by which users tell an upsert's arms. */
	if (claim.was_locked)
		sp_slot_set_locker(slot, GetCurrentTransactionId());
	pgstat_count_heap_update(relation, false, false);
	*indexes = TU_All;
	return TM_Ok;
}

/* Whether the lock goes on to the row's successor; it may change the result to say why not. */
static bool
follows_update(const Claim *claim, bool has_traversed, TM_Result *result)
{
	bool is_own = *result == TM_SelfModified || *result == TM_Invisible;

	if (*result != TM_Updated && !(is_own && has_traversed))
		return false;
	if (claim->ending.kind == MARK_MOVE)
		ereport(
			ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
			errmsg("tuple to be locked was already moved to another partition due to concurrent "
				   "update"));
	if (!sp_mark_has_successor(&claim->ending))
		*result = TM_Deleted;
	return *result != TM_Deleted;
}

static TM_Result
lock_row(Relation relation, ItemPointer tid, Snapshot snapshot, TupleTableSlot *slot,
		 CommandId command, LockTupleMode mode, LockWaitPolicy wait_policy, uint8 flags,
		 TM_FailureData *failure)
{
	Claim claim = {sp_row_from_tid(tid), (MarkKind) mode, command, .wait_policy = wait_policy};
	TM_Result result = TM_Deleted;
	Origin origin;

	failure->traversed = false;
	while (sp_slot_fetch(slot, relation, claim.row, SnapshotAny, &origin))
	{
		/* As when ON CONFLICT meets a row of its own command. A chain is followed to its end. */
		if (TransactionIdIsCurrentTransactionId(origin.xid) && origin.command >= command &&
			(!failure->traversed || sp_row_is_visible(relation, claim.row, SnapshotSelf)))
		{
			claim.ending = sp_make_mark(claim.row, MARK_DELETE, origin, 0);
			result = failure->traversed ? TM_SelfModified : TM_Invisible;
			break;
		}
		result = sp_claim_row(relation, &claim);
		if ((flags & TUPLE_LOCK_FLAG_FIND_LAST_VERSION) == 0 ||
			!follows_update(&claim, failure->traversed, &result))
			break;
		claim.row = sp_mark_successor(&claim.ending, sp_row_bit(claim.row));
		claim.was_locked = false;
		sp_row_to_tid(claim.row, tid);
		failure->traversed = true;
		result = TM_Deleted;
	}
	if (result != TM_Ok)
		describe_failure(&claim, result, failure);
	return result == TM_BeingModified ? TM_WouldBlock : result;
}

void
sp_add_change_callbacks(TableAmRoutine *routine)
{
	routine->tuple_delete = delete_row;
	routine->tuple_update = update_row;
	routine->tuple_lock = lock_row;
}
