/* A virtual slot with lazy columns and system columns. */
#include "compat.h"

#include "access/relation.h"
#include "access/xact.h"
#include "utils/memutils.h"

#include "storage/fetch.h"
#include "tableam/slot.h"

typedef struct RowSlot
{
	VirtualTupleTableSlot base;
	PartitionReader *reader; /* for what is not decoded yet */
	int position;
	Origin origin;		  /* invalid until it is */
	TransactionId locker; /* shown as xmax, if valid */
	RowLocator *locator;  /* for rows fetched by TID */
	MemoryContext decoded;
	bool has_decoded; /* into that, for this row */
} RowSlot;

static TupleTableSlotOps callbacks;

static void
release(TupleTableSlot *slot)
{
	if (((RowSlot *) slot)->locator != NULL)
		sp_locator_release(((RowSlot *) slot)->locator);
	if (((RowSlot *) slot)->decoded != NULL)
		MemoryContextDelete(((RowSlot *) slot)->decoded);
}

static void
decode_one_by_one(TupleTableSlot *slot, int count)
{
	RowSlot *row = (RowSlot *) slot;

	if (row->decoded == NULL)
		row->decoded =
			AllocSetContextCreate(slot->tts_mcxt, "snowprune row", ALLOCSET_DEFAULT_SIZES);
	if (!row->has_decoded)
		MemoryContextReset(row->decoded);
	row->has_decoded = true;

	MemoryContext caller = MemoryContextSwitchTo(row->decoded);

	for (int column = slot->tts_nvalid; column < count; column++)
	{
		slot->tts_isnull[column] = TupleDescAttr(slot->tts_tupleDescriptor, column)->attisdropped;
		if (!slot->tts_isnull[column])
			slot->tts_values[column] =
				sp_reader_value(row->reader, column, row->position, &slot->tts_isnull[column]);
	}
	MemoryContextSwitchTo(caller);
	sp_reader_note_flat(row->reader, row->position, count);
}

static void
decode_columns(TupleTableSlot *slot, int count)
{
	const RowSlot *row = (RowSlot *) slot;

	if (!sp_reader_flat_row(row->reader, row->position, slot->tts_nvalid, count, slot->tts_values,
							slot->tts_isnull))
		decode_one_by_one(slot, count);
	slot->tts_nvalid = (AttrNumber) count;
}

/* With the xmin of a frozen row. */
Origin
sp_slot_origin(TupleTableSlot *slot)
{
	RowSlot *row = (RowSlot *) slot;

	if (row->reader != NULL && !TransactionIdIsValid(row->origin.xid))
		row->origin = sp_reader_whole_origin(row->reader, row->position);
	return row->origin;
}

static void
clear(TupleTableSlot *slot)
{
	((RowSlot *) slot)->reader = NULL;
	TTSOpsVirtual.clear(slot);
}

/* Logical replication locks a row by the TID of its copy. */
static void
copy_slot(TupleTableSlot *target, TupleTableSlot *source)
{
	clear(target);
	TTSOpsVirtual.copyslot(target, source);
	if (source->tts_ops != &callbacks)
		return;
	target->tts_tid = source->tts_tid;
	((RowSlot *) target)->origin = sp_slot_origin(source);
}

/* The transaction that last marked the row. */
static TransactionId
find_xmax(const TupleTableSlot *slot)
{
	TransactionId xid = ((const RowSlot *) slot)->locker;

	if (TransactionIdIsValid(xid) || !OidIsValid(slot->tts_tableOid))
		return xid;

	Relation relation = relation_open(slot->tts_tableOid, NoLock);
	Marks marks = sp_row_marks(relation, sp_mark_root(relation), sp_row_from_tid(&slot->tts_tid));

	foreach_mark(mark, marks)
		if (mark->kind != MARK_SPECULATIVE && TransactionIdFollows(mark->origin.xid, xid))
			xid = mark->origin.xid;
	relation_close(relation, NoLock);
	return xid;
}

static Datum
system_column(TupleTableSlot *slot, int attribute, bool *is_null)
{
	Origin origin = sp_slot_origin(slot);

	*is_null = false;
	if (attribute == MinTransactionIdAttributeNumber)
		return TransactionIdGetDatum(sp_shown_xmin(origin));
	if (attribute == MaxTransactionIdAttributeNumber)
		return TransactionIdGetDatum(find_xmax(slot));
	return CommandIdGetDatum(origin.xid == FrozenTransactionId ? 0 : origin.command);
}

#if PG_VERSION_NUM >= 170000
static bool
is_from_this_transaction(TupleTableSlot *slot)
{
	return TransactionIdIsCurrentTransactionId(sp_shown_xmin(sp_slot_origin(slot)));
}
#endif

static void
materialize(TupleTableSlot *slot)
{
	slot_getallattrs(slot);
	sp_slot_origin(slot);
	TTSOpsVirtual.materialize(slot);
}

/* ANALYZE orders its sample by TID. */
static HeapTuple
copy_heap_tuple(TupleTableSlot *slot)
{
	slot_getallattrs(slot);

	HeapTuple tuple = TTSOpsVirtual.copy_heap_tuple(slot);

	tuple->t_self = slot->tts_tid;
	tuple->t_tableOid = slot->tts_tableOid;
	return tuple;
}

#if PG_VERSION_NUM >= 180000
static MinimalTuple
copy_minimal_tuple(TupleTableSlot *slot, Size extra)
#else
static MinimalTuple
copy_minimal_tuple(TupleTableSlot *slot)
#endif
{
	slot_getallattrs(slot);
	return heap_form_minimal_tuple(slot->tts_tupleDescriptor, slot->tts_values, slot->tts_isnull,
								   extra);
}

const TupleTableSlotOps *
sp_slot_callbacks(Relation relation)
{
	if (callbacks.base_slot_size > 0)
		return &callbacks;
	callbacks = TTSOpsVirtual;
	callbacks.base_slot_size = sizeof(RowSlot);
	callbacks.release = release;
	callbacks.clear = clear;
	callbacks.copyslot = copy_slot;
	callbacks.getsomeattrs = decode_columns;
	callbacks.getsysattr = system_column;
	callbacks.materialize = materialize;
	callbacks.copy_heap_tuple = copy_heap_tuple;
	callbacks.copy_minimal_tuple = copy_minimal_tuple;
#if PG_VERSION_NUM >= 170000
	callbacks.is_current_xact_tuple = is_from_this_transaction;
#endif
	return &callbacks;
}

/* Say which row a slot, of any kind, holds. */
void
sp_slot_identify(TupleTableSlot *slot, Relation relation, RowNumber row, Origin origin)
{
	sp_row_to_tid(row, &slot->tts_tid);
	slot->tts_tableOid = RelationGetRelid(relation);
	if (slot->tts_ops != &callbacks)
		return;
	((RowSlot *) slot)->origin = origin;
	((RowSlot *) slot)->locker = InvalidTransactionId;
}

void
sp_slot_set_locker(TupleTableSlot *slot, TransactionId locker)
{
	if (slot->tts_ops == &callbacks)
		((RowSlot *) slot)->locker = locker;
}

/* Unless it is materialized, the slot lasts only until the reader moves. */
void
sp_slot_store(TupleTableSlot *slot, PartitionReader *reader, int position)
{
	RowSlot *row = (RowSlot *) slot;

	if (slot->tts_ops != &callbacks)
		elog(ERROR, "cannot store a snowprune row in another kind of slot");
	ExecClearTuple(slot);
	slot->tts_flags &= ~TTS_FLAG_EMPTY;
	row->reader = reader;
	row->position = position;
	row->has_decoded = false;
	sp_slot_identify(slot, reader->layout->relation, sp_reader_row_number(reader, position),
					 (Origin){InvalidTransactionId, 0});
}

/*
 * For any kind of slot: a recheck fetches into the scan node's own. A row in another process's
 * buffer has no values here; its caller will wait, and look again.
 */
void
sp_slot_store_place(TupleTableSlot *slot, RowLocator *locator, const RowPlace *place)
{
	if (place->kind == PLACE_STORED && slot->tts_ops == &callbacks)
	{
		sp_slot_store(slot, &locator->reader, place->position);
		return;
	}
	ExecStoreAllNullTuple(slot);

	MemoryContext caller = MemoryContextSwitchTo(locator->scratch);

	for (int column = 0; column < slot->tts_nvalid; column++)
		if (!TupleDescAttr(slot->tts_tupleDescriptor, column)->attisdropped)
			slot->tts_values[column] =
				sp_place_value(locator, place, column, &slot->tts_isnull[column]);
	MemoryContextSwitchTo(caller);
	ExecMaterializeSlot(slot);
	MemoryContextReset(locator->scratch);
	sp_slot_identify(slot, locator->layout.relation, place->row, place->origin);
}

/*
 * Fetch a row that lasts until the slot is next filled. Our own slots keep a locator for that, so
 * that a row which is only locked is never decoded. The slot and the origin may be NULL.
 */
bool
sp_slot_fetch(TupleTableSlot *slot, Relation relation, RowNumber row, Snapshot snapshot,
			  Origin *origin)
{
	RowLocator *own = NULL;
	RowLocator **locator =
		slot != NULL && slot->tts_ops == &callbacks ? &((RowSlot *) slot)->locator : &own;
	MemoryContext caller =
		MemoryContextSwitchTo(slot != NULL ? slot->tts_mcxt : CurrentMemoryContext);
	RowPlace place = {0};

	if (slot != NULL)
		ExecClearTuple(slot);
	if (*locator != NULL && !sp_locator_serves(*locator, relation))
	{
		sp_locator_release(*locator);
		*locator = NULL;
	}
	if (*locator == NULL)
		*locator = sp_locator_acquire(relation);
	MemoryContextSwitchTo(caller);

	/* Another snapshot may have taken the last one's address. */
	(*locator)->suffices_for = NULL;

	bool is_visible = sp_fetch_row(*locator, row, snapshot, &place) == ROW_VISIBLE;

	if (is_visible && slot != NULL)
		sp_slot_store_place(slot, *locator, &place);
	if (origin != NULL)
		*origin = place.origin;
	if (own != NULL)
		sp_locator_release(own);
	return is_visible;
}
