/* Fetching rows by TID, directly or for an index. */
#include "compat.h"

#include "storage/fetch.h"
#include "storage/own_deletions.h"
#include "storage/reservation.h"
#include "tableam/callbacks.h"
#include "tableam/slot.h"

typedef struct IndexFetch
{
	IndexFetchTableData base;
	MemoryContext memory;
	RowLocator *locator; /* NULL until the first fetch */
} IndexFetch;

static bool
fetch_row_version(Relation relation, ItemPointer tid, Snapshot snapshot, TupleTableSlot *slot)
{
	return sp_slot_fetch(slot, relation, sp_row_from_tid(tid), snapshot, NULL);
}

static bool
satisfies_snapshot(Relation relation, TupleTableSlot *slot, Snapshot snapshot)
{
	return sp_row_is_visible(relation, sp_row_from_tid(&slot->tts_tid), snapshot);
}

static bool
tid_is_valid(TableScanDesc scan, ItemPointer tid)
{
	return sp_row_from_tid(tid) < sp_next_row_number(scan->rs_rd);
}

/* The last version that the scan's snapshot sees, as for WHERE CURRENT OF. */
static void
find_latest_tid(TableScanDesc scan, ItemPointer tid)
{
	Relation relation = scan->rs_rd;

	for (RowNumber row = sp_row_from_tid(tid);;)
	{
		CHECK_FOR_INTERRUPTS();
		if (sp_row_is_visible(relation, row, scan->rs_snapshot))
			sp_row_to_tid(row, tid);

		const Mark *ending = sp_marks_ending(sp_row_marks(relation, sp_mark_root(relation), row));

		if (ending == NULL || !sp_mark_has_successor(ending))
			return;
		row = sp_mark_successor(ending, sp_row_bit(row));
	}
}

static IndexFetchTableData *
begin_index_fetch(Relation relation)
{
	IndexFetch *fetch = palloc(sizeof(IndexFetch));

	*fetch = (IndexFetch){{relation}, CurrentMemoryContext};
	return &fetch->base;
}

/* No buffer is pinned between fetches. */
static void
reset_index_fetch(IndexFetchTableData *base)
{
}

static void
end_index_fetch(IndexFetchTableData *base)
{
	if (((IndexFetch *) base)->locator != NULL)
		sp_locator_release(((IndexFetch *) base)->locator);
	pfree(base);
}

static bool
fetch_for_index(IndexFetchTableData *base, ItemPointer tid, Snapshot snapshot, TupleTableSlot *slot,
				bool *call_again, bool *all_dead)
{
	IndexFetch *fetch = (IndexFetch *) base;
	RowPlace place;

	*call_again = false;
	if (all_dead != NULL)
		*all_dead = false;
	if (sp_sees_own_deletion(base->rel, sp_row_from_tid(tid), snapshot))
		return false;
	if (fetch->locator == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(fetch->memory);

		fetch->locator = sp_locator_acquire(base->rel);
		MemoryContextSwitchTo(caller);
	}

	RowStatus status = sp_fetch_row(fetch->locator, sp_row_from_tid(tid), snapshot, &place);

	if (all_dead != NULL)
		*all_dead = status == ROW_DEAD;
	if (status != ROW_VISIBLE)
		return false;
	sp_slot_store_place(slot, fetch->locator, &place);

	/* The recheck of a deferred constraint reads the slot after ending the fetch. */
	if (snapshot->snapshot_type == SNAPSHOT_SELF)
		ExecMaterializeSlot(slot);
	return true;
}

/* Keep only the index entries that can go. Returns the horizon at which standbys conflict. */
static TransactionId
find_dead_index_entries(Relation relation, TM_IndexDeleteOp *deletion)
{
	MarkRoot root = sp_mark_root(relation);
	TransactionId horizon = InvalidTransactionId;
	int kept = 0;

	for (int index = 0; index < deletion->ndeltids; index++)
	{
		TM_IndexStatus *status = &deletion->status[deletion->deltids[index].id];
		RowNumber row = sp_row_from_tid(&deletion->deltids[index].tid);
		TransactionId deleter;

		if (deletion->bottomup && !status->promising)
			continue;
		status->knowndeletable |=
			sp_marks_show_dead(relation, sp_row_marks(relation, root, row), &deleter);
		if (!status->knowndeletable)
			continue;
		deletion->deltids[kept++] = deletion->deltids[index];
		if (TransactionIdFollows(deleter, horizon))
			horizon = deleter;
	}
	deletion->ndeltids = kept;
	return horizon;
}

void
sp_add_fetch_callbacks(TableAmRoutine *routine)
{
	routine->tuple_fetch_row_version = fetch_row_version;
	routine->tuple_satisfies_snapshot = satisfies_snapshot;
	routine->tuple_tid_valid = tid_is_valid;
	routine->tuple_get_latest_tid = find_latest_tid;
	routine->index_fetch_begin = begin_index_fetch;
	routine->index_fetch_reset = reset_index_fetch;
	routine->index_fetch_end = end_index_fetch;
	routine->index_fetch_tuple = fetch_for_index;
	routine->index_delete_tuples = find_dead_index_entries;
}
