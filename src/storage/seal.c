/*
 * Sealing. It is physical, like pruning a heap page: no snapshot sees a difference, and it does
 * not roll back. ShareUpdateExclusiveLock keeps it to one process at a time.
 */
#include "compat.h"

#include "storage/lmgr.h"
#include "utils/memutils.h"

#include "storage/cursor.h"
#include "storage/directory.h"
#include "storage/seal.h"
#include "storage/space.h"
#include "storage/staging.h"

typedef struct RowPlace
{
	RowNumber row;
	uint64 offset;
} RowPlace;

typedef struct Sealer
{
	DirectoryEditor editor;
	uint32 run_id;
	List *partitions;
} Sealer;

static int
compare_places(const void *left, const void *right)
{
	RowNumber left_row = ((const RowPlace *) left)->row;
	RowNumber right_row = ((const RowPlace *) right)->row;

	return (left_row > right_row) - (left_row < right_row);
}

/* Where the rows that did not abort are, in order of their numbers. */
static RowPlace *
list_surviving_rows(StagingReader *reader, int *count)
{
	RowPlace *places = palloc(reader->entry.row_count * sizeof(RowPlace));
	uint64 offset = sizeof(StagingHead);
	TransactionId last_xid = InvalidTransactionId;
	bool aborted = true;

	*count = 0;
	for (uint64 position = 0; position < reader->entry.row_count; position++)
	{
		uint64 start = offset;
		const StagedRow *staged = sp_staging_row_at(reader, &offset);

		if (staged->origin.xid != last_xid)
			aborted = sp_transaction_outcome(staged->origin.xid) == OUTCOME_ABORTED;
		last_xid = staged->origin.xid;
		if (!aborted)
			places[(*count)++] = (RowPlace){staged->row, start};
	}
	qsort(places, *count, sizeof(RowPlace), compare_places);
	for (int index = 1; index < *count; index++)
		sp_check_stored(&reader->blob.source, places[index - 1].row < places[index].row,
						"Two staged rows have the same number.");
	return places;
}

/* Dropped columns keep their values, since the drop may yet roll back. */
static List *
encode_run(Layout *layout, const DirectoryEntry *run)
{
	StagingReader *reader = palloc0(sizeof(StagingReader));
	Datum *values = palloc(run->column_count * sizeof(Datum));
	bool *nulls = palloc(run->column_count * sizeof(bool));
	List *partitions = NIL;
	PartitionBuilder builder;
	int count;

	sp_staging_open(reader, layout->relation, run);

	RowPlace *places = list_surviving_rows(reader, &count);

	if (count == 0)
		return NIL;
	sp_check_stored(&reader->blob.source, run->column_count <= layout->descriptor->natts,
					"Staged rows have more columns than their table.");
	sp_builder_init(&builder, layout, run->column_count, sp_effective_options(layout->relation));
	for (int index = 0; index < count; index++)
	{
		const StagedRow *staged = sp_staging_row_at(reader, &places[index].offset);

		for (int column = 0; column < run->column_count; column++)
			values[column] =
				sp_staged_value(reader, staged, column, &layout->types[column], &nulls[column]);
		sp_builder_add(&builder, staged->row, staged->origin, values, nulls);
		if (sp_builder_is_full(&builder) || index == count - 1)
		{
			partitions = lappend(partitions, sp_builder_encode(&builder));
			sp_builder_clear(&builder);
		}
	}
	return partitions;
}

static bool
may_hold_run(DirectoryEditor *editor, const DirectoryEntry *entry)
{
	return (entry->flags & ENTRY_STAGING) != 0 &&
		   (entry->level > 0 || entry->id == ((Sealer *) editor)->run_id);
}

static List *
replace_run(DirectoryEditor *editor, Change *change, DirectoryEntry *run)
{
	List *entries = NIL;
	ListCell *cell;

	foreach(cell, ((Sealer *) editor)->partitions)
	{
		uint32 id = entries == NIL ? run->id : ++change->meta.last_partition_id;

		entries = lappend(entries, sp_partition_store(change, lfirst(cell), id));
	}
	foreach(cell, sp_staging_extents(change->relation, run))
		sp_space_release(change, *(Extent *) lfirst(cell));
	return entries;
}

static bool
has_staging(DirectoryCursor *cursor, const DirectoryEntry *entry, void *argument)
{
	return (entry->flags & ENTRY_STAGING) != 0;
}

/* Seal the runs that are closed now; return the number of partitions made. */
static int64
seal_closed_runs(Relation relation)
{
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "snowprune seal", ALLOCSET_DEFAULT_SIZES);
	Metapage *meta = palloc(sizeof(Metapage));
	Change *change = palloc(sizeof(Change));
	const DirectoryEntry *run;
	List *runs = NIL;
	ListCell *cell;
	DirectoryCursor cursor;
	Layout layout;
	int64 made = 0;

	sp_metapage_read(relation, meta);
	meta->staging.row_count = 0;
	sp_layout_init(&layout, relation, RelationGetDescr(relation));
	sp_cursor_init(&cursor, &layout, meta);

	/* List them first: each change frees groups of this version, and nothing shields VACUUM. */
	while ((run = sp_cursor_next(&cursor, has_staging, NULL)) != NULL)
		runs = lappend(runs, memcpy(palloc(sizeof(*run)), run, sizeof(*run)));

	foreach(cell, runs)
	{
		MemoryContext caller = MemoryContextSwitchTo(memory);

		run = lfirst(cell);

		Sealer sealer = {{may_hold_run, replace_run}, run->id, encode_run(&layout, run)};

		sp_change_begin(change, relation);
		sp_directory_edit(change, &sealer.editor);
		sp_change_commit(change);
		made += list_length(sealer.partitions);
		MemoryContextSwitchTo(caller);
		MemoryContextReset(memory);
	}
	MemoryContextDelete(memory);
	return made;
}

/* Seal the open run too. The caller holds ShareUpdateExclusiveLock. */
int64
sp_seal_all(Relation relation)
{
	Change *change = palloc(sizeof(Change));

	sp_change_begin(change, relation);
	if (change->meta.staging.row_count > 0)
	{
		sp_staging_close(change);
		sp_change_commit(change);
	}
	else
		sp_change_abandon(change);
	return seal_closed_runs(relation);
}

/* For the inserter that filled a run. What it has to leave, the next one or VACUUM seals. */
void
sp_seal_unless_busy(Relation relation)
{
	if (!ConditionalLockRelation(relation, ShareUpdateExclusiveLock))
		return;
	seal_closed_runs(relation);
	UnlockRelation(relation, ShareUpdateExclusiveLock);
}
