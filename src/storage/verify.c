/* Verifying a table: its directory, each partition, its row numbers, and that no page is lost. */
#include "compat.h"

#include "utils/memutils.h"

#include "attempt.h"
#include "storage/directory.h"
#include "storage/marks.h"
#include "storage/node.h"
#include "storage/page.h"
#include "storage/reservation.h"
#include "storage/space.h"
#include "storage/verify.h"
#include "storage/write_buffer.h"

/* Pages, or row numbers. */
typedef struct Span
{
	uint64 start;
	uint64 end;
	uint32 partition_id;
} Span;

typedef struct Verifier
{
	Relation relation;
	MemoryContext memory;
	Layout layout;
	Change change; /* only ever read */
	RowNumber next_row;
	ByteBuffer pages; /* of Spans */
	ByteBuffer rows;
	List *problems;

	const DirectoryEntry *entry; /* the one being checked */
	DirectoryEntry members[DIRECTORY_LEVELS][GROUP_SIZE];
	int member_count;
} Verifier;

static void
report(Verifier *verifier, uint32 partition_id, const char *description)
{
	MemoryContext caller = MemoryContextSwitchTo(verifier->memory);
	Problem *problem = palloc(sizeof(Problem));

	*problem = (Problem){partition_id, pstrdup(description)};
	verifier->problems = lappend(verifier->problems, problem);
	MemoryContextSwitchTo(caller);
}

/* Damage that a check raises becomes a problem. Returns whether there was none. */
static bool
run_check(Verifier *verifier, void (*check)(void *verifier), uint32 partition_id)
{
	MemoryContext scratch =
		AllocSetContextCreate(verifier->memory, "snowprune verify", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	ErrorData *error = sp_attempt(check, verifier);

	if (error != NULL && error->sqlerrcode != ERRCODE_DATA_CORRUPTED)
		ReThrowError(error);
	if (error != NULL)
		report(verifier, partition_id, error->detail != NULL ? error->detail : error->message);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	return error == NULL;
}

static void
claim(ByteBuffer *spans, uint64 start, uint64 count, uint32 partition_id)
{
	Span span = {start, start + count, partition_id};

	if (count > 0)
		sp_buffer_append(spans, &span, sizeof(span));
}

static void
claim_pages(Verifier *verifier, Extent extent, uint32 partition_id)
{
	claim(&verifier->pages, extent.start, extent.count, partition_id);
}

static void
claim_marks(Verifier *verifier)
{
	MarkRoot root = verifier->change.meta.marks;
	MarkRange range;
	ListCell *cell;
	Size count;
	const MarkPlace *places = sp_mark_places(verifier->relation, root, &count);

	for (Size index = 0; index < count; index++)
	{
		claim_pages(verifier, (Extent){places[index].block, 1}, 0);
		if (!places[index].is_leaf || !sp_range_open(&range, verifier->relation, root,
													 places[index].range, BUFFER_LOCK_SHARE))
			continue;
		foreach(cell, sp_range_overflow_blocks(&range))
			claim_pages(verifier, (Extent){lfirst_int(cell), 1}, 0);
		sp_range_collect(&range, ALL_WORDS, PG_UINT64_MAX);
		sp_range_close(&range);
	}
}

/* The structure lock makes the metapage, the free list and all links one version. */
static void
check_fixed_pages(void *argument)
{
	Verifier *verifier = argument;
	Change *change = &verifier->change;
	ListCell *cell;

	sp_change_begin(change, verifier->relation);
	sp_space_load(change);
	claim_pages(verifier, (Extent){0, FIXED_BLOCKS}, 0);
	claim_pages(verifier, change->meta.free_spill, 0);
	for (int index = 0; index < change->free_count; index++)
		claim_pages(verifier, change->free[index].extent, 0);
	foreach(cell, sp_reservation_blocks(verifier->relation))
		claim_pages(verifier, (Extent){lfirst_int(cell), 1}, 0);
	claim_marks(verifier);
	verifier->next_row = sp_next_row_number(verifier->relation);
	sp_change_abandon(change);
}

static void
claim_rows(Verifier *verifier, PartitionReader *reader)
{
	const DirectoryEntry *entry = &reader->entry;
	RowNumber first = 0;
	uint64 count = 0;

	for (int position = 0; position < reader->row_count; position++)
	{
		RowNumber row = sp_reader_row_number(reader, position);

		sp_check_stored(&reader->blob.source,
						row >= entry->first_row && row <= entry->last_row &&
							row < verifier->next_row,
						"A row has a number that it was not given.");
		if (row != first + count)
		{
			claim(&verifier->rows, first, count, entry->id);
			first = row;
			count = 0;
		}
		count++;
	}
	claim(&verifier->rows, first, count, entry->id);
}

/* The values of aborted rows are left alone: their columns may no longer be the table's. */
static void
check_staged_values(PartitionReader *reader)
{
	int column_count = Min(reader->entry.column_count, reader->layout->descriptor->natts);
	bool is_null;

	for (int position = 0; position < reader->row_count; position++)
		if (sp_transaction_outcome(sp_reader_origin(reader, position).xid) != OUTCOME_ABORTED)
			for (int column = 0; column < column_count; column++)
				sp_reader_value(reader, column, position, &is_null);
}

static void
check_sealed_values(PartitionReader *reader)
{
	int column_count = Min(reader->entry.column_count, reader->layout->descriptor->natts);
	bool has_rows = false;

	if ((reader->entry.flags & ENTRY_SHADOW) != 0 &&
		sp_transaction_outcome(reader->entry.created.xid) == OUTCOME_ABORTED)
		return;
	sp_node_read_header(&reader->blob);
	for (int position = 0; position < reader->row_count && !has_rows; position++)
		has_rows =
			sp_transaction_outcome(sp_reader_origin(reader, position).xid) != OUTCOME_ABORTED;
	for (int column = 0; column < column_count && has_rows; column++)
		sp_verify_column(reader, column);
}

static void
check_partition(void *argument)
{
	Verifier *verifier = argument;
	const DirectoryEntry *entry = verifier->entry;
	PartitionReader reader;
	ListCell *cell;

	sp_reader_init(&reader, &verifier->layout);
	sp_reader_open(&reader, entry);
	if ((entry->flags & ENTRY_SHADOW) == 0)
		claim_rows(verifier, &reader);
	if (sp_entry_is_staging(entry))
	{
		foreach(cell, sp_staging_extents(verifier->relation, entry))
			claim_pages(verifier, *(Extent *) lfirst(cell), entry->id);
		check_staged_values(&reader);
		return;
	}
	claim_pages(verifier, entry->data, entry->id);
	claim_pages(verifier, entry->side, entry->id);
	check_sealed_values(&reader);
}

static bool
strip_is_sound(Verifier *verifier, const DirectoryEntry *members, int count, int column)
{
	const ColumnType *type = sp_layout_type(&verifier->layout, column);
	Zone strip[1 + GROUP_SIZE];
	bool is_sound = true;

	sp_node_read_zones(&verifier->layout, verifier->entry, column, strip, 1 + count);
	for (int index = 0; index < count; index++)
	{
		const Zone *copy = &strip[1 + index];
		Zone own;

		sp_node_read_zones(&verifier->layout, &members[index], column, &own, 1);
		is_sound &= sp_zone_covers(copy, &own, type) && sp_zone_covers(&strip[0], &own, type) &&
					(!copy->known || (own.known && copy->null_count == own.null_count &&
									  copy->row_count == own.row_count));
	}
	return is_sound;
}

static void
check_group(void *argument)
{
	Verifier *verifier = argument;
	const DirectoryEntry *group = verifier->entry;
	List *list = NIL;
	int count;
	DirectoryEntry *members =
		sp_directory_read_group(verifier->relation, &verifier->change.meta, group, &count);

	memcpy(verifier->members[group->level], members, count * sizeof(DirectoryEntry));
	verifier->member_count = count;
	claim_pages(verifier, group->data, 0);
	for (int index = 0; index < count; index++)
		list = lappend(list, &members[index]);

	DirectoryEntry expected = sp_directory_summarise(list);

	expected.data = group->data;
	if (memcmp(&expected, group, sizeof(expected)) != 0)
		sp_report_metadata_damage(verifier->relation, "A group does not match its members.");
	for (int column = 0; column < Min(group->column_count, verifier->layout.descriptor->natts);
		 column++)
		if (!strip_is_sound(verifier, members, count, column))
			sp_report_metadata_damage(
				verifier->relation,
				psprintf("A group's zone map of column %d does not cover its members.",
						 column + 1));
}

static void
check_entries(Verifier *verifier, const DirectoryEntry *entries, int count)
{
	for (const DirectoryEntry *entry = entries; entry < entries + count; entry++)
	{
		verifier->entry = entry;
		verifier->member_count = 0;
		if (entry->level == 0)
		{
			run_check(verifier, check_partition, entry->id);
			continue;
		}
		run_check(verifier, check_group, 0);
		check_entries(verifier, verifier->members[entry->level], verifier->member_count);
	}
}

/* Report overlaps; return how much the spans cover. */
static uint64
check_spans(Verifier *verifier, const ByteBuffer *buffer, const char *unit)
{
	Span *spans = (Span *) buffer->data;
	Size count = buffer->length / sizeof(Span);
	uint64 end = 0;
	uint64 covered = 0;

	qsort(spans, count, sizeof(Span), sp_compare_row_numbers);
	for (const Span *span = spans; span < spans + count; span++)
	{
		if (span->start < end)
			report(verifier, span->partition_id,
				   psprintf("%s %llu is used twice.", unit, (unsigned long long) span->start));
		covered += span->end - span->start;
		end = Max(end, span->end);
	}
	return covered;
}

/* A list of Problems. Readers and writers may carry on meanwhile. */
List *
sp_verify_table(Relation relation)
{
	Verifier *verifier = palloc0(sizeof(Verifier));
	const Metapage *meta = &verifier->change.meta;

	sp_flush_table(relation);
	verifier->relation = relation;
	verifier->memory = CurrentMemoryContext;
	sp_layout_init(&verifier->layout, relation, RelationGetDescr(relation));
	sp_buffer_reserve(&verifier->pages, 0);
	sp_buffer_reserve(&verifier->rows, 0);
	if (!run_check(verifier, check_fixed_pages, 0))
		return verifier->problems;

	check_entries(verifier, meta->root, (int) meta->root_count);
	check_entries(verifier, &meta->staging, meta->staging.row_count > 0);
	check_spans(verifier, &verifier->rows, "Row number");

	/* Damage found above hides pages, which would only be reported again here. */
	uint64 pages = check_spans(verifier, &verifier->pages, "Page");

	if (pages != meta->block_count && verifier->problems == NIL)
		report(verifier, 0,
			   psprintf("Only %llu of %u pages are in use or free.", (unsigned long long) pages,
						meta->block_count));
	return verifier->problems;
}
