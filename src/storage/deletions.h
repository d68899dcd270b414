/* Which rows of a vector a snapshot sees as deleted. */
#ifndef SNOWPRUNE_STORAGE_DELETIONS_H
#define SNOWPRUNE_STORAGE_DELETIONS_H

#include "storage/marks.h"
#include "storage/reader.h"

/* Rows come nearly in order, so one range is kept. */
typedef struct Deletions
{
	Snapshot snapshot;
	bool notes_conflicts; /* under SERIALIZABLE */
	MarkRoot root;

	uint64 range_end; /* the number after the kept range's; zero if there is none */
	bool has_any;
	uint64 rows[RANGE_WORDS];
} Deletions;

extern void sp_deletions_init(Deletions *deletions, MarkRoot root, Snapshot snapshot,
							  bool notes_conflicts);
extern bool sp_deleted_rows(Deletions *deletions, PartitionReader *reader, int vector_number,
							RowMask *deleted);
extern bool sp_row_is_deleted(Deletions *deletions, Relation relation, RowNumber row);

#endif
