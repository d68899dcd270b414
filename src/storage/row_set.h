/* A set of row numbers within a window, which shrinks when the set would outgrow its memory. */
#ifndef SNOWPRUNE_STORAGE_ROW_SET_H
#define SNOWPRUNE_STORAGE_ROW_SET_H

#include "utils/hsearch.h"

#include "storage/format.h"

typedef struct RowSet
{
	RowNumber start;
	RowNumber end;
	HTAB *pieces;
	long most_pieces;
	struct RowSetPiece *latest;
} RowSet;

extern void sp_row_set_init(RowSet *set, RowNumber start, RowNumber end);
extern void sp_row_set_free(RowSet *set);
extern void sp_row_set_add(RowSet *set, RowNumber row);
extern bool sp_row_set_lacks(RowSet *set, RowNumber row);
extern bool sp_row_set_overlaps(const RowSet *set, const DirectoryEntry *entry);
extern bool sp_row_set_is_full(const RowSet *set);

#endif
