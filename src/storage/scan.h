/* Scanning the rows that a snapshot sees: by partition, by batch or by row, in either direction. */
#ifndef SNOWPRUNE_STORAGE_SCAN_H
#define SNOWPRUNE_STORAGE_SCAN_H

#include "port/atomics.h"

#include "storage/cursor.h"
#include "storage/deletions.h"

/* What the processes of a parallel scan share: one version of the table, and a place in it. */
typedef struct SharedScan
{
	pg_atomic_uint64 next_ordinal;
	Metapage meta;
} SharedScan;

typedef struct TableScan TableScan;

/* How many of an entry's rows are wanted. */
typedef Share (*EntryJudge)(DirectoryCursor *cursor, const DirectoryEntry *entry, void *argument);

/* How a caller narrows a scan. Any may be NULL. */
typedef struct ScanHooks
{
	EntryFilter admit_entry; /* gets the scan as its argument */

	/* Called when a partition with rows to see has been opened. False passes over it. */
	bool (*enter_partition)(TableScan *scan);

	/* False passes over the vector with scan->vector_number, before its marks are read. */
	bool (*admit_vector)(TableScan *scan);

	/* Clears rows from the selection of a new batch. */
	void (*filter_batch)(TableScan *scan);
} ScanHooks;

struct TableScan
{
	Batch batch; /* first, for its callback */
	Snapshot snapshot;
	Snapshot deletion_snapshot; /* the same, but for upkeep and index builds */
	ScanHooks hooks;
	void *owner; /* for the hooks */

	MemoryContext memory;
	Layout layout;
	Metapage *meta; /* NULL until the scan first needs it */
	SharedScan *shared;
	DirectoryCursor cursor;

	/* The open partition, or between partitions the last one passed. */
	int64 ordinal;
	bool is_open;
	PartitionReader reader;
	Share inserted;			/* how many of its rows' insertions the snapshot sees; SOME if staged */
	RowMask *inserted_rows; /* if that is some of a sealed partition's */
	Deletions deletions;

	int vector_number;
	int selected_count; /* these are kept by sp_scan_next_row */
	int selected_index;
	uint16 selected[VECTOR_ROWS];
};

extern TableScan *sp_scan_begin(Relation relation, Snapshot snapshot);
extern TableScan *sp_scan_stored_rows(Relation relation, Snapshot deletions);
extern void sp_scan_use_descriptor(TableScan *scan, TupleDesc descriptor);
extern void sp_scan_use_snapshots(TableScan *scan, Snapshot insertions, Snapshot deletions);
extern void sp_scan_end(TableScan *scan);
extern void sp_scan_restart(TableScan *scan);
extern DirectoryCursor *sp_scan_directory(TableScan *scan);

extern void sp_shared_scan_init(SharedScan *shared, Relation relation, Snapshot snapshot);
extern void sp_shared_scan_restart(SharedScan *shared);
extern void sp_scan_join(TableScan *scan, SharedScan *shared);

extern bool sp_scan_open_partition(TableScan *scan, const DirectoryEntry *entry);
extern bool sp_scan_next_partition(TableScan *scan, ScanDirection direction);
extern void sp_scan_load_batch(TableScan *scan, int vector_number);
extern bool sp_scan_next_batch(TableScan *scan, ScanDirection direction);
extern int sp_scan_step_batch(TableScan *scan, ScanDirection direction);
extern int sp_scan_next_position(TableScan *scan, int position);
extern bool sp_scan_sees_all_rows(TableScan *scan);
extern int64 sp_scan_count_visible(TableScan *scan);
extern int64 sp_scan_count_deleted(TableScan *scan);
extern int64 sp_scan_count_partitions(TableScan *scan, EntryJudge judge, void *argument);

/* Move to the next selected row, and return its place in the batch; -1 past either end. */
static inline int
sp_scan_next_row(TableScan *scan, ScanDirection direction)
{
	int index = scan->selected_index + (ScanDirectionIsBackward(direction) ? -1 : 1);

	if (unlikely(index < 0 || index >= scan->selected_count))
		return sp_scan_step_batch(scan, direction);
	scan->selected_index = index;
	return scan->selected[index];
}

/* The position in its partition of a row of the current batch. */
static inline int
sp_scan_position(const TableScan *scan, int row)
{
	return scan->vector_number * VECTOR_ROWS + row;
}

#endif
