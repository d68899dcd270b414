/*
 * Rewriting, for sealing, VACUUM and compaction. The caller holds ShareUpdateExclusiveLock, so the
 * entries that it chose stay as they are while their rows are encoded without the structure lock.
 */
#include "compat.h"

#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "storage/directory.h"
#include "storage/rewrite.h"
#include "storage/space.h"

/* One step holds its output in memory, and swaps it in by one change. */
#define MAX_STEP_SOURCES 256
#define MAX_STEP_PAGES PAGES_FOR_BYTES(MAX_PARTITION_BYTES)

typedef struct Step
{
	DirectoryEditor editor;
	const Rewrite *rewrite;
	List *sources; /* DirectoryEntries */
	RowNumber first_row;
	RowNumber last_row;
	List *partitions; /* EncodedPartitions */
} Step;

DirectoryEntry *
sp_copy_entry(const DirectoryEntry *entry)
{
	return memcpy(palloc(sizeof(DirectoryEntry)), entry, sizeof(DirectoryEntry));
}

static void
finish_partition(Step *step, PartitionBuilder *builder)
{
	EncodedPartition *partition = sp_builder_encode(builder);

	if (!sp_builder_is_full(builder))
		partition->entry.flags |= ENTRY_SMALL;
	step->partitions = lappend(step->partitions, partition);
	sp_builder_clear(builder);
}

static void
copy_rows(Step *step, TableScan *scan, PartitionBuilder *builder, bool keeps_dropped)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "snowprune values", ALLOCSET_DEFAULT_SIZES);
	PartitionReader *reader = &scan->reader;
	Datum *values = palloc(builder->column_count * sizeof(Datum));
	bool *nulls = palloc(builder->column_count * sizeof(bool));

	for (int position = -1; (position = sp_scan_next_position(scan, position)) >= 0;)
	{
		MemoryContext caller = MemoryContextSwitchTo(scratch);

		for (int column = 0; column < builder->column_count; column++)
		{
			nulls[column] =
				!keeps_dropped && TupleDescAttr(scan->layout.descriptor, column)->attisdropped;
			values[column] =
				nulls[column] ? 0 : sp_reader_value(reader, column, position, &nulls[column]);
		}
		sp_builder_add(builder, sp_reader_row_number(reader, position),
					   sp_reader_whole_origin(reader, position), values, nulls);
		MemoryContextSwitchTo(caller);
		MemoryContextReset(scratch);
		if (sp_builder_is_full(builder))
			finish_partition(step, builder);
	}
	MemoryContextDelete(scratch);
}

/*
 * Sealing can run in a transaction whose ADD or DROP COLUMN will roll back. So a step that does
 * not roll back with it, and takes staged rows, keeps their columns exactly as they are.
 */
static void
encode_sources(Step *step)
{
	Relation relation = step->rewrite->relation;
	const DirectoryEntry *last = llast(step->sources);
	bool is_sealing = sp_entry_is_staging(last);
	TableScan *scan = sp_scan_stored_rows(relation, step->rewrite->deletions);
	int column_count = scan->layout.descriptor->natts;
	PartitionBuilder builder;
	ListCell *cell;

	sp_builder_init(&builder, &scan->layout,
					is_sealing ? Min(last->column_count, column_count) : column_count,
					sp_effective_options(relation));
	builder.makes_shadows = TransactionIdIsValid(step->rewrite->command.xid);
	foreach(cell, step->sources)
		if (sp_scan_open_partition(scan, lfirst(cell)))
			copy_rows(step, scan, &builder, is_sealing);
	if (builder.row_count > 0)
		finish_partition(step, &builder);
	sp_scan_end(scan);
}

static bool
may_hold_source(DirectoryEditor *editor, const DirectoryEntry *entry)
{
	const Step *step = (Step *) editor;
	ListCell *cell;

	if (entry->level > 0)
		return entry->first_row <= step->last_row && entry->last_row >= step->first_row;
	foreach(cell, step->sources)
		if (((const DirectoryEntry *) lfirst(cell))->id == entry->id)
			return true;
	return false;
}

/* A sealed run keeps its id. */
static List *
store_partitions(const Step *step, Change *change, const DirectoryEntry *source)
{
	List *entries = NIL;
	ListCell *cell;

	foreach(cell, step->partitions)
	{
		EncodedPartition *partition = lfirst(cell);
		bool inherits_id = entries == NIL && sp_entry_is_staging(source);

		if (TransactionIdIsValid(step->rewrite->command.xid))
		{
			partition->entry.flags |= ENTRY_SHADOW;
			partition->entry.created = step->rewrite->command;
		}
		entries =
			lappend(entries, sp_partition_store(change, partition,
												inherits_id ? source->id
															: ++change->meta.last_partition_id));
	}
	return entries;
}

static List *
replace_source(DirectoryEditor *editor, Change *change, DirectoryEntry *source)
{
	const Step *step = (Step *) editor;
	Origin command = step->rewrite->command;
	List *entries = NIL;

	if (source->id == ((const DirectoryEntry *) llast(step->sources))->id)
		entries = store_partitions(step, change, source);
	if (!TransactionIdIsValid(command.xid))
	{
		sp_release_entry(change, source);
		return entries;
	}

	DirectoryEntry *retired = sp_copy_entry(source);

	retired->flags |= ENTRY_RETIRED;
	retired->removed = command;
	change->meta.hidden_rows += source->row_count;
	change->meta.newest_rewrite.value =
		Max(change->meta.newest_rewrite.value, sp_full_transaction_id(command.xid).value);
	return lcons(retired, entries);
}

static void
run_step(Step *step)
{
	Change *change = palloc(sizeof(Change));

	encode_sources(step);
	sp_change_begin(change, step->rewrite->relation);
	sp_directory_edit(change, &step->editor);
	sp_change_commit(change);
}

/* Returns whether the step has room for more. */
static bool
add_source(Step *step, DirectoryEntry *entry, uint64 *pages)
{
	step->sources = lappend(step->sources, entry);
	step->first_row = Min(step->first_row, entry->first_row);
	step->last_row = Max(step->last_row, entry->last_row);
	*pages += entry->data.count;
	return !sp_entry_is_staging(entry) && *pages < MAX_STEP_PAGES &&
		   list_length(step->sources) < MAX_STEP_SOURCES;
}

/*
 * Replace entries by full partitions and one remainder, in order; return how many that makes. A
 * staging run may come last, after partitions with the same number of columns.
 */
int64
sp_rewrite_neighbours(const Rewrite *rewrite, const List *entries)
{
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "snowprune rewrite", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	DirectoryEntry remainder = {0};
	int64 made = 0;

	for (int next = 0; next < list_length(entries);)
	{
		Step step = {{may_hold_source, replace_source}, rewrite, .first_row = ROW_NUMBER_LIMIT};
		uint64 pages = 0;

		sp_vacuum_delay_point();
		if (remainder.row_count > 0)
			add_source(&step, &remainder, &pages);
		made -= remainder.row_count > 0;
		while (add_source(&step, list_nth(entries, next++), &pages) && next < list_length(entries))
			continue;
		run_step(&step);
		made += list_length(step.partitions);

		const EncodedPartition *last = step.partitions != NIL ? llast(step.partitions) : NULL;
		bool carries = last != NULL && (last->entry.flags & ENTRY_SMALL) != 0;

		remainder = carries ? last->entry : (DirectoryEntry){0};
		MemoryContextReset(memory);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(memory);
	return made;
}
