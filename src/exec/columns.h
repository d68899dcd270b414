/* Putting some columns of a batch's rows into a slot, for the server's evaluator or the next node. */
#ifndef SNOWPRUNE_EXEC_COLUMNS_H
#define SNOWPRUNE_EXEC_COLUMNS_H

#include "executor/tuptable.h"

#include "vector/vector.h"

typedef struct ColumnSet
{
	int count;
	int *columns;
	bool has_tid;

	uint64 batch_serial; /* the batch that vectors are of */
	Vector **vectors;
} ColumnSet;

extern void sp_column_set_init(ColumnSet *set, Node *expression, Index varno, TupleDesc descriptor);
extern void sp_column_set_load(ColumnSet *set, Batch *batch);

/* Decimals are allocated in the current memory context. */
static inline void
sp_column_set_store(ColumnSet *set, Batch *batch, int row, TupleTableSlot *slot)
{
	if (unlikely(set->batch_serial != batch->serial))
		sp_column_set_load(set, batch);
	for (int index = 0; index < set->count; index++)
	{
		int column = set->columns[index];

		slot->tts_values[column] =
			sp_vector_get(set->vectors[index], row, &slot->tts_isnull[column]);
	}
	if (set->has_tid)
		batch->identify(batch, row, &slot->tts_tid);
}

#endif
