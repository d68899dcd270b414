/* Fetching one row, wherever it is, as a snapshot sees it. */
#ifndef SNOWPRUNE_STORAGE_FETCH_H
#define SNOWPRUNE_STORAGE_FETCH_H

#include "storage/locator.h"
#include "storage/marks.h"

typedef enum RowStatus
{
	ROW_VISIBLE,
	ROW_HIDDEN,
	ROW_DEAD /* to every snapshot, for good */
} RowStatus;

extern RowStatus sp_fetch_row(RowLocator *locator, RowNumber row, Snapshot snapshot,
							  RowPlace *place);
extern bool sp_marks_show_dead(Relation relation, Marks marks, TransactionId *deleter);
extern const Mark *sp_marks_ending(Marks marks);

#endif
