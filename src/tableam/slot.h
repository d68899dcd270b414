/* The access method's slot, which decodes a row's columns only as they are asked for. */
#ifndef SNOWPRUNE_TABLEAM_SLOT_H
#define SNOWPRUNE_TABLEAM_SLOT_H

#include "executor/tuptable.h"

#include "storage/locator.h"

extern const TupleTableSlotOps *sp_slot_callbacks(Relation relation);
extern void sp_slot_store(TupleTableSlot *slot, PartitionReader *reader, int position);
extern void sp_slot_identify(TupleTableSlot *slot, Relation relation, RowNumber row, Origin origin);
extern void sp_slot_store_place(TupleTableSlot *slot, RowLocator *locator, const RowPlace *place);
extern void sp_slot_set_locker(TupleTableSlot *slot, TransactionId locker);
extern Origin sp_slot_origin(TupleTableSlot *slot);
extern bool sp_slot_fetch(TupleTableSlot *slot, Relation relation, RowNumber row, Snapshot snapshot,
						  Origin *origin);

static inline bool
sp_row_is_visible(Relation relation, RowNumber row, Snapshot snapshot)
{
	return sp_slot_fetch(NULL, relation, row, snapshot, NULL);
}

#endif
