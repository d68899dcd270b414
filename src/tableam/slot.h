/* The access method's slot, which decodes a row's columns only as they are asked for. */
#ifndef SNOWPRUNE_TABLEAM_SLOT_H
#define SNOWPRUNE_TABLEAM_SLOT_H

#include "executor/tuptable.h"

#include "storage/reader.h"

extern const TupleTableSlotOps *sp_slot_callbacks(Relation relation);
extern void sp_slot_store(TupleTableSlot *slot, PartitionReader *reader, int position);
extern void sp_slot_identify(TupleTableSlot *slot, Relation relation, RowNumber row, Origin origin);

#endif
