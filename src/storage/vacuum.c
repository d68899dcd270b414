/* VACUUM: fold marks, seal, freeze, purge dead rows, and free what is no longer needed. */
#include "compat.h"

#include "utils/snapmgr.h"

#include "storage/compact.h"
#include "storage/freeze.h"
#include "storage/page.h"
#include "storage/reservation.h"
#include "storage/scan.h"
#include "storage/seal.h"
#include "storage/vacuum.h"

/* A leaf that had no marks after folding. */
typedef struct QuietLeaf
{
	uint64 range;
	uint64 changes;
	bool is_needed;
} QuietLeaf;

typedef struct Vacuum
{
	Relation relation;
	ByteBuffer quiet_leaves; /* in order of range */
	VacuumResult result;
} Vacuum;

static void
fold_range(Vacuum *vacuum, MarkRange *range, TransactionId oldest_xmin)
{
	sp_range_tidy(range, oldest_xmin);

	Marks marks = sp_range_collect(range, ALL_WORDS, PG_UINT64_MAX);
	QuietLeaf leaf = {range->number, range->leaf->header.changes};

	sp_range_close(range);
	if (marks.count == 0)
		sp_buffer_append(&vacuum->quiet_leaves, &leaf, sizeof(leaf));
	foreach_mark(mark, marks)
		if (sp_mark_ends_row(mark) && sp_transaction_outcome(mark->origin.xid) == OUTCOME_COMMITTED)
			vacuum->result.recently_dead_rows += __builtin_popcountll(mark->rows);
}

static void
fold_marks(Vacuum *vacuum, TransactionId oldest_xmin)
{
	MarkRoot root = sp_mark_root(vacuum->relation);
	MarkRange range;
	Size count;
	const MarkPlace *places = sp_mark_places(vacuum->relation, root, &count);

	for (Size index = 0; index < count; index++)
	{
		sp_vacuum_delay_point();
		if (places[index].is_leaf && sp_range_open(&range, vacuum->relation, root,
												   places[index].range, BUFFER_LOCK_EXCLUSIVE))
			fold_range(vacuum, &range, oldest_xmin);
	}
}

/* A leaf is needed while any row that it shows to be dead is stored. */
static void
note_needed_leaves(Vacuum *vacuum, TableScan *scan)
{
	uint16 rows[VECTOR_ROWS];
	RowMask dead;

	for (int number = 0; number < VECTORS_FOR_ROWS(scan->reader.row_count); number++)
	{
		if (!sp_deleted_rows(&scan->deletions, &scan->reader, number, &dead))
			continue;

		const int64 *numbers = sp_reader_row_numbers(&scan->reader, number);

		for (int index = sp_mask_rows(&dead, rows) - 1; index >= 0; index--)
		{
			uint64 range = numbers[rows[index]] / RANGE_ROWS;
			QuietLeaf *leaf = bsearch(&range, vacuum->quiet_leaves.data,
									  vacuum->quiet_leaves.length / sizeof(QuietLeaf),
									  sizeof(QuietLeaf), sp_compare_row_numbers);

			if (leaf != NULL)
				leaf->is_needed = true;
		}
	}
}

static void
count_rows(Vacuum *vacuum)
{
	Relation relation = vacuum->relation;
	ByteBuffer running = {0};
	uint64 unaccounted = sp_list_reservations(relation, &running);
	TableScan *scan = sp_scan_stored_rows(relation, SnapshotAny);
	uint64 surviving = 0;

	while (sp_scan_next_partition(scan, ForwardScanDirection))
	{
		sp_vacuum_delay_point();
		surviving += sp_scan_count_visible(scan);
		note_needed_leaves(vacuum, scan);
	}
	for (Size index = 0; index < running.length / sizeof(Reservation); index++)
		unaccounted -= ((const Reservation *) running.data)[index].count;

	vacuum->result.live_rows = Max((int64) surviving - vacuum->result.recently_dead_rows, 0);
	vacuum->result.vanished_rows = unaccounted - Min(unaccounted, surviving);
	vacuum->result.unindexed_rows = scan->meta->unindexed_rows;
	sp_note_live_rows(relation, sp_metapage_row_count(scan->meta), vacuum->result.live_rows);
	sp_scan_end(scan);
}

/* One VACUUM stamps a leaf as idle, and a later one drops it. Any change in between clears that. */
static void
retire_leaves(Vacuum *vacuum)
{
	const QuietLeaf *leaves = (const QuietLeaf *) vacuum->quiet_leaves.data;
	MarkRoot root = sp_mark_root(vacuum->relation);
	MarkRange range;

	for (Size index = 0; index < vacuum->quiet_leaves.length / sizeof(QuietLeaf); index++)
	{
		const QuietLeaf *leaf = &leaves[index];

		sp_vacuum_delay_point();
		if (leaf->is_needed ||
			!sp_range_open(&range, vacuum->relation, root, leaf->range, BUFFER_LOCK_EXCLUSIVE))
			continue;

		bool was_idle = FullTransactionIdIsValid(range.leaf->header.idle_stamp);

		if (!was_idle && range.leaf->header.changes == leaf->changes)
			sp_range_set_idle(&range);
		sp_range_close(&range);
		if (was_idle)
			sp_range_drop_if_idle(vacuum->relation, leaf->range);
	}
}

/* Otherwise each VACUUM of a busy table would strand a small partition between full ones. */
static void
note_unfinished_partition(Relation relation)
{
	Change *change = palloc(sizeof(Change));
	Metapage *meta = &change->meta;

	sp_change_begin(change, relation);
	if (meta->root_count > 0 && meta->root[meta->root_count - 1].level == 0)
		meta->unfinished_id = meta->root[meta->root_count - 1].id;
	sp_change_commit(change);
}

VacuumResult
sp_vacuum(Relation relation, TransactionId oldest_xmin)
{
	Vacuum vacuum = {relation, .result.frozen_xid = oldest_xmin};

	if (!sp_file_has_fixed_blocks(relation))
		return vacuum.result;
	sp_buffer_reserve(&vacuum.quiet_leaves, 0);
	sp_drop_ended_reservations(relation);
	fold_marks(&vacuum, oldest_xmin);
	vacuum.result.sealed_partitions = sp_seal_all(relation);
	sp_freeze(relation, oldest_xmin);
	vacuum.result.rewritten_partitions = sp_purge(relation);
	note_unfinished_partition(relation);
	count_rows(&vacuum);
	retire_leaves(&vacuum);
	vacuum.result.frozen_xid = sp_choose_frozen_xid(relation, oldest_xmin);
	return vacuum.result;
}

static bool
overlaps_window(DirectoryCursor *cursor, const DirectoryEntry *entry, void *scan)
{
	return sp_row_set_overlaps(((TableScan *) scan)->owner, entry);
}

/*
 * Make a set of the rows, from this number on, that indexes may still need: those stored and not
 * dead, and those being written. Returns whether its window reaches the last number given out.
 * Numbers are never used again, so an index entry can go at any time once its row has.
 */
bool
sp_collect_surviving_rows(Relation relation, RowNumber start, RowSet *set)
{
	ByteBuffer running = {0};
	RowNumber end = sp_list_reservations(relation, &running);

	sp_row_set_init(set, start, end);
	for (Size index = 0; index < running.length / sizeof(Reservation); index++)
	{
		const Reservation *reservation = (const Reservation *) running.data + index;

		for (uint32 offset = 0; offset < reservation->count; offset++)
			sp_row_set_add(set, reservation->first_row + offset);
	}

	TableScan *scan = sp_scan_stored_rows(relation, SnapshotAny);

	scan->hooks.admit_entry = overlaps_window;
	scan->owner = set;
	for (int row; (row = sp_scan_next_row(scan, ForwardScanDirection)) >= 0;)
		sp_row_set_add(set, sp_reader_row_number(&scan->reader, sp_scan_position(scan, row)));
	sp_scan_end(scan);
	return set->end == end;
}

static void
set_counter(Relation relation, Size offset, uint64 value)
{
	Change *change = palloc(sizeof(Change));

	sp_change_begin(change, relation);
	memcpy((char *) &change->meta + offset, &value, sizeof(value));
	sp_change_commit(change);
	pfree(change);
}

void
sp_note_unindexed_rows(Relation relation, uint64 count)
{
	set_counter(relation, offsetof(Metapage, unindexed_rows), count);
}

/* For the planner's estimates. */
void
sp_note_live_rows(Relation relation, uint64 stored_rows, uint64 live_rows)
{
	set_counter(relation, offsetof(Metapage, hidden_rows),
				stored_rows - Min(stored_rows, live_rows));
}
