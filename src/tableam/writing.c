/* Inserting rows. */
#include "compat.h"

#include "access/xact.h"

#include "storage/write_buffer.h"
#include "tableam/callbacks.h"
#include "tableam/slot.h"

static void
insert_rows(Relation relation, TupleTableSlot **slots, int count, CommandId command, int options,
			struct BulkInsertStateData *bulk_state)
{
	Origin origin = {GetCurrentTransactionId(), command};
	WriteBuffer *buffer = sp_write_buffer_for(relation, command);

	if (options & TABLE_INSERT_FROZEN)
		origin.xid = FrozenTransactionId;
	for (int index = 0; index < count; index++)
	{
		TupleTableSlot *slot = slots[index];

		slot_getallattrs(slot);
		sp_slot_identify(
			slot, relation,
			sp_write_buffer_add(buffer, relation, origin, slot->tts_values, slot->tts_isnull),
			origin);
	}
	pgstat_count_heap_insert(relation, count);
}

static void
insert_row(Relation relation, TupleTableSlot *slot, CommandId command, int options,
		   struct BulkInsertStateData *bulk_state)
{
	insert_rows(relation, &slot, 1, command, options, bulk_state);
}

/* COPY into a partitioned table calls this whenever it turns to other leaves, not just at its end. */
static void
finish_bulk_insert(Relation relation, int options)
{
	if (!relation->rd_rel->relispartition)
		sp_flush_table(relation);
}

void
sp_add_write_callbacks(TableAmRoutine *routine)
{
	routine->tuple_insert = insert_row;
	routine->multi_insert = insert_rows;
	routine->finish_bulk_insert = finish_bulk_insert;
}
