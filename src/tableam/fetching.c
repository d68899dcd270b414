/* Fetching rows by TID. */
#include "compat.h"

#include "storage/predicate.h"

#include "storage/locator.h"
#include "storage/reservation.h"
#include "tableam/callbacks.h"
#include "tableam/slot.h"

/* The row's position in the locator's reader, or -1 if the snapshot does not see it. */
static int
locate_visible(RowLocator *locator, ItemPointer tid, Snapshot snapshot)
{
	Relation relation = locator->layout.relation;
	int position = sp_locate_row(locator, sp_row_from_tid(tid));

	if (position < 0)
		return -1;

	Origin origin = sp_reader_origin(&locator->reader, position);

	if (!sp_sees_insertion(relation, origin, snapshot))
		return -1;
	PredicateLockTID(relation, tid, snapshot, origin.xid);
	return position;
}

static bool
fetch_row_version(Relation relation, ItemPointer tid, Snapshot snapshot, TupleTableSlot *slot)
{
	RowLocator *locator = sp_shared_locator(relation);
	int position = locate_visible(locator, tid, snapshot);

	if (position < 0)
		return false;
	sp_slot_store(slot, &locator->reader, position);
	ExecMaterializeSlot(slot);
	return true;
}

static bool
satisfies_snapshot(Relation relation, TupleTableSlot *slot, Snapshot snapshot)
{
	return locate_visible(sp_shared_locator(relation), &slot->tts_tid, snapshot) >= 0;
}

static bool
tid_is_valid(TableScanDesc scan, ItemPointer tid)
{
	return sp_row_from_tid(tid) < sp_next_row_number(scan->rs_rd);
}

/* No row has a later version. */
static void
find_latest_tid(TableScanDesc scan, ItemPointer tid)
{
}

void
sp_add_fetch_callbacks(TableAmRoutine *routine)
{
	routine->tuple_fetch_row_version = fetch_row_version;
	routine->tuple_satisfies_snapshot = satisfies_snapshot;
	routine->tuple_tid_valid = tid_is_valid;
	routine->tuple_get_latest_tid = find_latest_tid;
}
