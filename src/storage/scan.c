/* The one scan, under both the access method's callbacks and the pruning scan node. */
#include "compat.h"

#include "storage/predicate.h"
#include "utils/memutils.h"

#include "storage/scan.h"
#include "storage/write_buffer.h"
#include "vector/kernels.h"

static Vector *
batch_column(Batch *batch, int column)
{
	TableScan *scan = (TableScan *) batch;

	return sp_reader_vector(&scan->reader, column, scan->vector_number);
}

static void
batch_identify(Batch *batch, int row, ItemPointer tid)
{
	TableScan *scan = (TableScan *) batch;

	sp_row_to_tid(sp_reader_row_number(&scan->reader, sp_scan_position(scan, row)), tid);
}

static TableScan *
create_scan(Relation relation, Snapshot snapshot)
{
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "snowprune scan", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	TableScan *scan = palloc0(sizeof(TableScan));

	scan->batch.column = batch_column;
	scan->batch.identify = batch_identify;
	scan->snapshot = scan->deletion_snapshot = snapshot;
	scan->memory = memory;
	scan->ordinal = -1;
	sp_layout_init(&scan->layout, relation, RelationGetDescr(relation));
	sp_reader_init(&scan->reader, &scan->layout);
	MemoryContextSwitchTo(caller);
	return scan;
}

TableScan *
sp_scan_begin(Relation relation, Snapshot snapshot)
{
	sp_flush_for_snapshot(relation, snapshot);
	return create_scan(relation, snapshot);
}

/* For upkeep: every stored row that did not abort, and that this snapshot does not see deleted. */
TableScan *
sp_scan_stored_rows(Relation relation, Snapshot deletions)
{
	TableScan *scan = create_scan(relation, SnapshotAny);

	sp_scan_use_snapshots(scan, SnapshotAny, deletions);
	return scan;
}

/* Before the first row. While ALTER TABLE rewrites a table, its rows have their old types. */
void
sp_scan_use_descriptor(TableScan *scan, TupleDesc descriptor)
{
	MemoryContext caller = MemoryContextSwitchTo(scan->memory);

	sp_layout_init(&scan->layout, scan->layout.relation, descriptor);
	sp_reader_init(&scan->reader, &scan->layout);
	MemoryContextSwitchTo(caller);
}

/* Before the first row. */
void
sp_scan_use_snapshots(TableScan *scan, Snapshot insertions, Snapshot deletions)
{
	scan->snapshot = insertions;
	scan->deletion_snapshot = deletions;
	sp_deletions_init(&scan->deletions, sp_scan_directory(scan)->meta->marks, deletions, false);
}

void
sp_scan_end(TableScan *scan)
{
	MemoryContextDelete(scan->memory);
}

/* The version of the table stays, since the snapshot does. */
void
sp_scan_restart(TableScan *scan)
{
	scan->ordinal = -1;
	scan->is_open = false;
	scan->selected_count = 0;
	sp_cursor_restart(&scan->cursor);
}

/* Under SERIALIZABLE, the lock must come before the look, and holds even if all is pruned. */
static void
read_version(Relation relation, Snapshot snapshot, Metapage *meta)
{
	PredicateLockRelation(relation, snapshot);
	sp_metapage_read(relation, meta);
}

static void
use_version(TableScan *scan, const Metapage *meta)
{
	MemoryContext caller = MemoryContextSwitchTo(scan->memory);

	if (scan->meta == NULL)
		scan->meta = palloc(sizeof(Metapage));
	if (meta != NULL)
		*scan->meta = *meta;
	else
		read_version(scan->layout.relation, scan->snapshot, scan->meta);
	sp_cursor_init(&scan->cursor, &scan->layout, scan->meta);
	sp_deletions_init(&scan->deletions, scan->meta->marks, scan->deletion_snapshot, true);
	MemoryContextSwitchTo(caller);
}

DirectoryCursor *
sp_scan_directory(TableScan *scan)
{
	if (scan->meta == NULL)
		use_version(scan, NULL);
	return &scan->cursor;
}

/* The leader's write buffers must have been flushed. */
void
sp_shared_scan_init(SharedScan *shared, Relation relation, Snapshot snapshot)
{
	pg_atomic_init_u64(&shared->next_ordinal, 0);
	read_version(relation, snapshot, &shared->meta);
}

void
sp_shared_scan_restart(SharedScan *shared)
{
	pg_atomic_write_u64(&shared->next_ordinal, 0);
}

void
sp_scan_join(TableScan *scan, SharedScan *shared)
{
	scan->shared = shared;
	use_version(scan, &shared->meta);
}

/* Runs of rows share an origin, so the last answer is kept. */
static void
select_inserted_staged(TableScan *scan, int number, RowMask *rows)
{
	Origin last = {InvalidTransactionId, 0};
	bool is_seen = false;

	sp_mask_fill(rows, 0);
	for (int row = 0; row < sp_rows_in_vector(scan->reader.row_count, number); row++)
	{
		Origin origin = sp_reader_origin(&scan->reader, number * VECTOR_ROWS + row);

		if (!sp_origins_equal(origin, last))
			is_seen = sp_sees_insertion(scan->layout.relation, origin, scan->snapshot);
		last = origin;
		if (is_seen)
			sp_bit_set(rows->words, row);
	}
}

static Share
judge_staging_run(TableScan *scan)
{
	for (int position = 0; position < scan->reader.row_count; position++)
		if (sp_sees_insertion(scan->layout.relation, sp_reader_origin(&scan->reader, position),
							  scan->snapshot))
			return SHARE_SOME;
	return SHARE_NONE;
}

static RowMask *
select_all(TableScan *scan)
{
	int row_count = scan->reader.row_count;

	if (scan->inserted_rows == NULL)
		scan->inserted_rows =
			MemoryContextAlloc(scan->memory, MAX_PARTITION_VECTORS * sizeof(RowMask));
	for (int number = 0; number < VECTORS_FOR_ROWS(row_count); number++)
		sp_mask_fill(&scan->inserted_rows[number], sp_rows_in_vector(row_count, number));
	return scan->inserted_rows;
}

static Share
judge_insertions(TableScan *scan)
{
	const DirectoryEntry *entry = &scan->reader.entry;
	Relation relation = scan->layout.relation;

	if (sp_entry_is_staging(entry))
		return judge_staging_run(scan);
	if ((entry->flags & ENTRY_ROW_ORIGINS) == 0)
		return sp_sees_insertion(relation, sp_entry_origin(entry), scan->snapshot) ? SHARE_ALL
																				   : SHARE_NONE;

	int hidden = sp_origins_hide_unseen(sp_reader_row_origins(&scan->reader), relation,
										scan->snapshot, select_all(scan)->words);

	return hidden == 0 ? SHARE_ALL : hidden == scan->reader.row_count ? SHARE_NONE : SHARE_SOME;
}

/* Returns whether the snapshot sees the insertion of any row. Rewrites are the caller's business. */
bool
sp_scan_open_partition(TableScan *scan, const DirectoryEntry *entry)
{
	sp_reader_open(&scan->reader, entry);
	scan->inserted = judge_insertions(scan);
	return scan->inserted != SHARE_NONE;
}

/* Whoever moves the shared place past a partition has either claimed it or ruled it out. */
static const DirectoryEntry *
claim_entry(TableScan *scan)
{
	uint64 ordinal = pg_atomic_read_u64(&scan->shared->next_ordinal);

	for (;;)
	{
		const DirectoryEntry *entry = sp_cursor_seek(
			&scan->cursor, (int64) ordinal, ForwardScanDirection, scan->hooks.admit_entry, scan);

		if (entry == NULL || pg_atomic_compare_exchange_u64(&scan->shared->next_ordinal, &ordinal,
															scan->cursor.ordinal + 1))
			return entry;
	}
}

bool
sp_scan_next_partition(TableScan *scan, ScanDirection direction)
{
	DirectoryCursor *cursor = sp_scan_directory(scan);
	bool forward = !ScanDirectionIsBackward(direction);

	scan->is_open = false;
	while (!scan->is_open)
	{
		const DirectoryEntry *entry =
			scan->shared != NULL ? claim_entry(scan)
								 : sp_cursor_seek(cursor, scan->ordinal + (forward ? 1 : -1),
												  direction, scan->hooks.admit_entry, scan);

		if (entry == NULL)
		{
			scan->ordinal = forward ? cursor->partition_count : -1;
			return false;
		}
		scan->ordinal = cursor->ordinal;
		scan->is_open = sp_sees_entry(entry, scan->snapshot) &&
						sp_scan_open_partition(scan, entry) &&
						(scan->hooks.enter_partition == NULL || scan->hooks.enter_partition(scan));
	}
	scan->vector_number = forward ? -1 : VECTORS_FOR_ROWS(scan->reader.row_count);
	return true;
}

/* Make a vector of the open partition the batch, and select the rows that the snapshot sees. */
void
sp_scan_load_batch(TableScan *scan, int vector_number)
{
	Batch *batch = &scan->batch;
	bool is_staged = sp_entry_is_staging(&scan->reader.entry);
	RowMask deleted;

	CHECK_FOR_INTERRUPTS();
	scan->vector_number = vector_number;
	batch->serial++;
	batch->count = sp_rows_in_vector(scan->reader.row_count, vector_number);
	if (scan->inserted != SHARE_SOME)
		sp_mask_fill(&batch->selection, scan->inserted == SHARE_ALL ? batch->count : 0);
	else if (is_staged)
		select_inserted_staged(scan, vector_number, &batch->selection);
	else
		batch->selection = scan->inserted_rows[vector_number];
	if (scan->inserted != SHARE_NONE &&
		sp_deleted_rows(&scan->deletions, &scan->reader, vector_number, &deleted))
		sp_mask_subtract(&batch->selection, &deleted);
	if (is_staged)
		scan->reader.staged_wanted = batch->selection;
}

/* Move to the next batch that has a selected row. */
bool
sp_scan_next_batch(TableScan *scan, ScanDirection direction)
{
	for (;;)
	{
		int number = scan->vector_number + (ScanDirectionIsBackward(direction) ? -1 : 1);

		if (!scan->is_open || number < 0 || number >= VECTORS_FOR_ROWS(scan->reader.row_count))
		{
			if (!sp_scan_next_partition(scan, direction))
				return false;
			continue;
		}
		scan->vector_number = number;
		if (scan->hooks.admit_vector != NULL && !scan->hooks.admit_vector(scan))
			continue;
		sp_scan_load_batch(scan, number);
		if (scan->hooks.filter_batch != NULL)
			scan->hooks.filter_batch(scan);
		if (!sp_mask_is_empty(&scan->batch.selection))
			return true;
	}
}

/* The slow half of sp_scan_next_row. */
int
sp_scan_step_batch(TableScan *scan, ScanDirection direction)
{
	scan->selected_count = 0;
	if (!sp_scan_next_batch(scan, direction))
		return -1;
	scan->selected_count = sp_mask_rows(&scan->batch.selection, scan->selected);
	scan->selected_index = ScanDirectionIsBackward(direction) ? scan->selected_count - 1 : 0;
	return scan->selected[scan->selected_index];
}

/* The next row after a position, or after -1, that the open partition shows; -1 at its end. */
int
sp_scan_next_position(TableScan *scan, int position)
{
	while (++position < scan->reader.row_count)
	{
		if (position % VECTOR_ROWS == 0)
			sp_scan_load_batch(scan, position / VECTOR_ROWS);
		if (sp_bit_test(scan->batch.selection.words, position % VECTOR_ROWS))
			return position;
	}
	return -1;
}

bool
sp_scan_sees_all_rows(TableScan *scan)
{
	RowMask deleted;

	if (scan->inserted != SHARE_ALL)
		return false;
	for (int number = 0;
		 scan->deletions.root.height > 0 && number < VECTORS_FOR_ROWS(scan->reader.row_count);
		 number++)
		if (sp_deleted_rows(&scan->deletions, &scan->reader, number, &deleted))
			return false;
	return true;
}

/* The rows of the open partition that the snapshot sees. */
int64
sp_scan_count_visible(TableScan *scan)
{
	int64 count = 0;

	if (sp_scan_sees_all_rows(scan))
		return scan->reader.row_count;
	for (int number = 0; number < VECTORS_FOR_ROWS(scan->reader.row_count); number++)
	{
		sp_scan_load_batch(scan, number);
		count += sp_kernels->count_rows(&scan->batch.selection);
	}
	return count;
}

/* Those that it sees as deleted. */
int64
sp_scan_count_deleted(TableScan *scan)
{
	int64 count = 0;
	RowMask deleted;

	for (int number = 0; number < VECTORS_FOR_ROWS(scan->reader.row_count); number++)
		if (sp_deleted_rows(&scan->deletions, &scan->reader, number, &deleted))
			count += sp_kernels->count_rows(&deleted);
	return count;
}

typedef struct Census
{
	TableScan *scan;
	EntryJudge judge;
	void *argument;
	int64 count;
} Census;

static bool
count_or_admit(DirectoryCursor *cursor, const DirectoryEntry *entry, void *argument)
{
	Census *census = argument;
	TableScan *scan = census->scan;
	Share share =
		census->judge != NULL ? census->judge(cursor, entry, census->argument) : SHARE_ALL;

	if (share == SHARE_ALL && sp_sees_whole_entry(scan->layout.relation, entry, scan->snapshot))
	{
		census->count += sp_entry_partition_count(entry);
		return false;
	}
	return share != SHARE_NONE;
}

/* Count the partitions that the snapshot sees and the judge, if any, does not rule out. */
int64
sp_scan_count_partitions(TableScan *scan, EntryJudge judge, void *argument)
{
	TableScan *copy = create_scan(scan->layout.relation, scan->snapshot);
	Census census = {copy, judge, argument, 0};
	const DirectoryEntry *entry;

	use_version(copy, sp_scan_directory(scan)->meta);
	while ((entry = sp_cursor_next(&copy->cursor, count_or_admit, &census)) != NULL)
		census.count += sp_sees_entry(entry, copy->snapshot) && sp_scan_open_partition(copy, entry);
	sp_scan_end(copy);
	return census.count;
}
