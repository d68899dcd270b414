/* Sets of columns. */
#include "compat.h"

#include "optimizer/optimizer.h"

#include "exec/columns.h"

/* The columns of a table that an expression, or a list of them, reads. */
void
sp_column_set_init(ColumnSet *set, Node *expression, Index varno, TupleDesc descriptor)
{
	Bitmapset *attributes = NULL;

	pull_varattnos(expression, varno, &attributes);

	int whole_row = -FirstLowInvalidHeapAttributeNumber;
	bool takes_all = bms_is_member(whole_row, attributes);
	int capacity = takes_all ? descriptor->natts : bms_num_members(attributes);

	*set = (ColumnSet){
		.columns = palloc(capacity * sizeof(int)),
		.vectors = palloc(capacity * sizeof(Vector *)),
		.has_tid = bms_is_member(whole_row + SelfItemPointerAttributeNumber, attributes),
	};
	for (int column = 0; column < descriptor->natts; column++)
		if ((takes_all || bms_is_member(whole_row + 1 + column, attributes)) &&
			!TupleDescAttr(descriptor, column)->attisdropped)
			set->columns[set->count++] = column;
}

void
sp_column_set_load(ColumnSet *set, Batch *batch)
{
	for (int index = 0; index < set->count; index++)
		set->vectors[index] = batch->column(batch, set->columns[index]);
	set->batch_serial = batch->serial;
}
