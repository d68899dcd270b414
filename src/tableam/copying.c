/* VACUUM FULL and CLUSTER. Rows that some snapshot may need keep their origins and deletions. */
#include "compat.h"

#include "access/xact.h"
#include "catalog/pg_am.h"
#include "commands/progress.h"
#include "utils/snapmgr.h"

#include "storage/fetch.h"
#include "tableam/callbacks.h"
#include "tableam/slot.h"

typedef struct Copier
{
	Relation old_table;
	Relation new_table;
	TransactionId oldest_xmin;
	CommandId command;
	TupleTableSlot *slot;
	double kept_rows;
	double recently_dead_rows;

	/* The rows that are deleted but still needed, and the new numbers of their successors. */
	Deletions deletions;
	ByteBuffer endings;
	HTAB *successors;
} Copier;

typedef struct Ending
{
	RowNumber new_row;
	RowNumber old_successor;
	Origin origin;
	MarkKind kind;
} Ending;

typedef struct Successor
{
	RowNumber old_row;
	RowNumber new_row; /* ROW_NUMBER_LIMIT until it is copied */
} Successor;

static void
expect_successors(Copier *copier, const Mark *mark)
{
	for (RowNumber row = sp_mark_successor(mark, 1); row < sp_mark_successor(mark, 0); row++)
		((Successor *) hash_search(copier->successors, &row, HASH_ENTER, NULL))->new_row =
			ROW_NUMBER_LIMIT;
}

static void
list_successors(Copier *copier, Snapshot still_needed)
{
	HASHCTL control = {
		.keysize = sizeof(RowNumber), .entrysize = sizeof(Successor), .hcxt = CurrentMemoryContext};
	MarkRoot root = copier->deletions.root;
	MarkRange range;
	Size count;
	const MarkPlace *places = sp_mark_places(copier->old_table, root, &count);

	copier->successors =
		hash_create("snowprune successors", 64, &control, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	for (const MarkPlace *place = places; place < places + count; place++)
	{
		if (!place->is_leaf ||
			!sp_range_open(&range, copier->old_table, root, place->range, BUFFER_LOCK_SHARE))
			continue;

		Marks marks = sp_range_collect(&range, ALL_WORDS, PG_UINT64_MAX);

		sp_range_close(&range);
		foreach_mark(mark, marks)
			if (sp_mark_has_successor(mark) && sp_sees_deletion(NULL, mark->origin, SnapshotSelf) &&
				!sp_sees_deletion(NULL, mark->origin, still_needed))
				expect_successors(copier, mark);
	}
}

static void
note_marks(Copier *copier, RowNumber old_row, RowNumber new_row)
{
	Successor *successor = hash_search(copier->successors, &old_row, HASH_FIND, NULL);

	if (successor != NULL)
		successor->new_row = new_row;
	if (!sp_row_is_deleted(&copier->deletions, copier->old_table, old_row))
		return;

	const Mark *mark =
		sp_marks_ending(sp_row_marks(copier->old_table, copier->deletions.root, old_row));
	Ending ending = {new_row, sp_mark_successor(mark, sp_row_bit(old_row)), mark->origin,
					 mark->kind};

	sp_buffer_append(&copier->endings, &ending, sizeof(ending));
	copier->recently_dead_rows += 1;
}

/* A successor that was not copied is dead to all, and so is the row before it. */
static void
copy_marks(Copier *copier)
{
	const Ending *endings = (const Ending *) copier->endings.data;

	for (Size index = 0; index < copier->endings.length / sizeof(Ending); index++)
	{
		const Ending *ending = &endings[index];
		const Successor *successor =
			hash_search(copier->successors, &ending->old_successor, HASH_FIND, NULL);
		bool is_known = successor != NULL && successor->new_row != ROW_NUMBER_LIMIT;
		Mark mark = sp_make_mark(ending->new_row, ending->kind, ending->origin,
								 is_known ? successor->new_row : 0);

		if (sp_mark_has_successor(&mark) && !is_known)
			mark.kind = MARK_DELETE;
		sp_put_mark(copier->new_table, ending->new_row, &mark);
	}
}

/* The slot holds the row's values, with dropped columns NULL. */
static void
copy_row(Copier *copier, RowNumber old_row, Origin origin)
{
	WriteBuffer *buffer = sp_write_buffer_for(copier->new_table, copier->command);

	CHECK_FOR_INTERRUPTS();
	if (TransactionIdPrecedes(origin.xid, copier->oldest_xmin))
		origin = (Origin){FrozenTransactionId, sp_shown_xmin(origin)};
	sp_write_buffer_never_stage(buffer);
	sp_add_row(buffer, copier->new_table, copier->slot, origin);
	note_marks(copier, old_row, sp_row_from_tid(&copier->slot->tts_tid));
	copier->kept_rows += 1;
	pgstat_progress_update_param(PROGRESS_CLUSTER_HEAP_TUPLES_WRITTEN, (int64) copier->kept_rows);
}

static void
copy_slot(Copier *copier)
{
	copy_row(copier, sp_row_from_tid(&copier->slot->tts_tid), sp_slot_origin(copier->slot));
}

/* The sort takes heap tuples, whose headers carry the origins through it. */
static void
copy_sorted(Copier *copier, TableScan *scan, Relation index)
{
	Tuplesortstate *sort = tuplesort_begin_cluster(RelationGetDescr(copier->old_table), index,
												   maintenance_work_mem, NULL, TUPLESORT_NONE);
	HeapTuple tuple;

	for (int row; (row = sp_scan_next_row(scan, ForwardScanDirection)) >= 0;)
	{
		sp_slot_store(copier->slot, &scan->reader, sp_scan_position(scan, row));
		tuple = ExecCopySlotHeapTuple(copier->slot);

		/* With a real TID there, the server does not take the header for a composite value's. */
		tuple->t_data->t_ctid = tuple->t_self;
		tuple->t_data->t_choice.t_heap.t_xmin = sp_slot_origin(copier->slot).xid;
		tuple->t_data->t_choice.t_heap.t_field3.t_cid = sp_slot_origin(copier->slot).command;
		tuplesort_putheaptuple(sort, tuple);
		heap_freetuple(tuple);
	}
	pgstat_progress_update_param(PROGRESS_CLUSTER_PHASE, PROGRESS_CLUSTER_PHASE_SORT_TUPLES);
	tuplesort_performsort(sort);
	pgstat_progress_update_param(PROGRESS_CLUSTER_PHASE, PROGRESS_CLUSTER_PHASE_WRITE_NEW_HEAP);
	while ((tuple = tuplesort_getheaptuple(sort, true)) != NULL)
	{
		const HeapTupleFields *fields = &tuple->t_data->t_choice.t_heap;

		ExecForceStoreHeapTuple(tuple, copier->slot, false);
		copy_row(copier, sp_row_from_tid(&tuple->t_self),
				 (Origin){fields->t_xmin, fields->t_field3.t_cid});
	}
	tuplesort_end(sort);
}

static void
copy_in_index_order(Copier *copier, Relation index, Snapshot still_needed)
{
	IndexScanDesc scan = index_beginscan(copier->old_table, index, still_needed, NULL, 0, 0);

	index_rescan(scan, NULL, 0, NULL, 0);
	while (index_getnext_slot(scan, ForwardScanDirection, copier->slot))
		copy_slot(copier);
	index_endscan(scan);
}

/* A sort always beats fetching rows one by one, so it is used whenever the index allows. */
static void
copy_table(Relation old_table, Relation new_table, Relation index, bool use_sort,
		   TransactionId oldest_xmin, TransactionId *frozen_xid, MultiXactId *oldest_multixact,
		   double *kept_rows, double *removed_rows, double *recently_dead_rows)
{
	Copier copier = {old_table, new_table, sp_limit_to_snapshots(old_table, oldest_xmin),
					 GetCurrentCommandId(true), table_slot_create(old_table, NULL)};
	SnapshotData still_needed;

	sp_flush_table(old_table);

	TableScan *scan =
		sp_scan_stored_rows(old_table, sp_snapshot_of_needed_rows(&still_needed, old_table));

	sp_deletions_init(&copier.deletions, scan->meta->marks, SnapshotSelf, false);
	list_successors(&copier, &still_needed);
	pgstat_progress_update_param(PROGRESS_CLUSTER_PHASE, PROGRESS_CLUSTER_PHASE_SEQ_SCAN_HEAP);
	if (index == NULL)
		for (int row; (row = sp_scan_next_row(scan, ForwardScanDirection)) >= 0;)
		{
			sp_slot_store(copier.slot, &scan->reader, sp_scan_position(scan, row));
			copy_slot(&copier);
		}
	else if (index->rd_rel->relam == BTREE_AM_OID)
		copy_sorted(&copier, scan, index);
	else
		copy_in_index_order(&copier, index, &still_needed);
	sp_flush_table(new_table);
	copy_marks(&copier);

	*frozen_xid = sp_limit_to_snapshots(old_table, *frozen_xid);
	*kept_rows = copier.kept_rows;
	*recently_dead_rows = copier.recently_dead_rows;
	*removed_rows = (double) sp_metapage_row_count(scan->meta) - copier.kept_rows;
	ExecDropSingleTupleTableSlot(copier.slot);
	sp_scan_end(scan);
}

void
sp_add_copy_callbacks(TableAmRoutine *routine)
{
	routine->relation_copy_for_cluster = copy_table;
}
