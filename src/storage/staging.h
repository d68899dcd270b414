/*
 * A staging run is a growing blob to which small inserts append whole rows:
 *
 *   StagingHead
 *   a StagedRow and its values, for each row in order of arrival
 *
 * Bytes within the length that a directory entry names never change.
 */
#ifndef SNOWPRUNE_STORAGE_STAGING_H
#define SNOWPRUNE_STORAGE_STAGING_H

#include "encoding/row_format.h"
#include "settings.h"
#include "storage/blob.h"
#include "storage/builder.h"

#define LANDMARK_ROWS 128

typedef struct StagingHead
{
	BlockNumber extents[GROWING_EXTENTS];

	/* For every LANDMARK_ROWS rows: their offset, above the highest row number before them. */
	uint64 landmarks[MAX_PARTITION_ROWS / LANDMARK_ROWS];
} StagingHead;

typedef struct StagedRow
{
	RowNumber row;
	Origin origin;
	uint64 size; /* of the values that follow */
} StagedRow;

typedef struct StagingReader
{
	DirectoryEntry entry;
	StagingHead head;
	Blob blob;
	ByteWindow window;
} StagingReader;

extern bool sp_staging_append(Change *change, const PartitionBuilder *rows, int superseding);
extern void sp_staging_close(Change *change);
extern List *sp_staging_extents(Relation relation, const DirectoryEntry *entry);
extern void sp_release_entry(Change *change, const DirectoryEntry *entry);

/* The reader starts zeroed. A row that it returns lasts until its next call. */
extern void sp_staging_open(StagingReader *reader, Relation relation, const DirectoryEntry *entry);
extern const StagedRow *sp_staging_row_at(StagingReader *reader, uint64 *offset);
extern void sp_staging_read_vector(StagingReader *reader, int number, const StagedRow **rows);
extern const StagedRow *sp_staging_find(StagingReader *reader, RowNumber row, int *position);

static inline Datum
sp_staged_value(const StagingReader *reader, const StagedRow *row, int column,
				const ColumnType *type, bool *is_null)
{
	StoredRow values = {(const uint64 *) (row + 1), row->size, reader->entry.column_count,
						&reader->blob.source};

	return sp_row_value(&values, column, type, is_null);
}

#endif
