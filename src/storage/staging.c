/* Appending to staging runs, and reading them. */
#include "compat.h"

#include "port/pg_bitutils.h"

#include "storage/directory.h"
#include "storage/page.h"
#include "storage/space.h"
#include "storage/staging.h"

/* Staged rows are larger than the same rows in a builder, and should still fill a partition. */
#define MAX_STAGED_BYTES (2 * MAX_PARTITION_BYTES)

static uint64
make_landmark(uint64 offset, RowNumber highest_before)
{
	return (offset / STORED_ALIGNMENT) << ROW_NUMBER_BITS | highest_before;
}

static uint64
landmark_offset(uint64 landmark)
{
	return (landmark >> ROW_NUMBER_BITS) * STORED_ALIGNMENT;
}

static RowNumber
landmark_row(uint64 landmark)
{
	return landmark & ((UINT64CONST(1) << ROW_NUMBER_BITS) - 1);
}

static int
extents_for_bytes(uint64 size)
{
	return size == 0 ? 0 : pg_leftmost_one_pos64(PAGES_FOR_BYTES(size)) + 1;
}

static void
start_run(Change *change, int column_count)
{
	StagingHead head = {0};
	Extent first_page = sp_space_allocate(change, 1);

	head.extents[0] = first_page.start;
	sp_pages_replace(change->relation, first_page.start, (const char *) &head, sizeof(head));
	change->meta.staging = (DirectoryEntry){
		.data = first_page,
		.staged_bytes = sizeof(head),
		.first_row = ROW_NUMBER_LIMIT,
		.id = ++change->meta.last_partition_id,
		.column_count = column_count,
		.flags = ENTRY_STAGING | ENTRY_UNFROZEN,
	};
}

/* Move the open run, if there is one, into the directory, where it waits to be sealed. */
void
sp_staging_close(Change *change)
{
	if (change->meta.staging.row_count > 0)
		sp_directory_append(change, &change->meta.staging);
	change->meta.staging = (DirectoryEntry){0};
	change->meta.superseded_rows = 0;
}

static void
append_bytes(Change *change, DirectoryEntry *run, const ByteBuffer *bytes)
{
	BlockNumber extents[GROWING_EXTENTS];
	Blob blob = {.extents = extents};
	int extent_count = extents_for_bytes(run->staged_bytes + bytes->length);

	sp_page_read(change->relation, run->data.start, 0, sizeof(extents), extents);
	for (int extent = extents_for_bytes(run->staged_bytes); extent < extent_count; extent++)
	{
		extents[extent] = sp_space_allocate(change, UINT64CONST(1) << extent).start;
		sp_page_write(change->relation, run->data.start, extent * sizeof(BlockNumber),
					  &extents[extent], sizeof(BlockNumber));
	}

	for (Size done = 0; done < bytes->length;)
	{
		BlockNumber block = sp_blob_block(&blob, run->staged_bytes / PAGE_PAYLOAD);
		uint32 within = run->staged_bytes % PAGE_PAYLOAD;
		uint32 size = Min(bytes->length - done, PAGE_PAYLOAD - within);

		if (block < FIXED_BLOCKS || block >= change->meta.block_count)
			sp_report_metadata_damage(change->relation, "A staging run names an invalid page.");
		if (within == 0)
			sp_pages_replace(change->relation, block, bytes->data + done, size);
		else
			sp_page_write(change->relation, block, within, bytes->data + done, size);
		done += size;
		run->staged_bytes += size;
	}
}

/* The rows of the partition that the open run is to fill up, if there is one. */
static uint64
unfinished_rows(const Metapage *meta, const PartitionBuilder *rows)
{
	const DirectoryEntry *last = &meta->root[Max(meta->root_count, 1) - 1];
	bool is_unfinished = meta->root_count > 0 && last->level == 0 &&
						 last->id == meta->unfinished_id &&
						 sp_entry_can_grow(last, rows->column_count) &&
						 last->row_count < (uint64) rows->options.partition_rows;

	return is_unfinished ? last->row_count : 0;
}

static bool
run_is_full(const Metapage *meta, Size pending_bytes, const PartitionBuilder *rows)
{
	return meta->staging.row_count + unfinished_rows(meta, rows) >=
			   (uint64) rows->options.partition_rows ||
		   meta->staging.staged_bytes + pending_bytes >= MAX_STAGED_BYTES;
}

/* Append rows from this position until the run is full; return the position after them. */
static int
fill_run(Change *change, const PartitionBuilder *rows, int position)
{
	DirectoryEntry *run = &change->meta.staging;
	ByteBuffer bytes = {0};

	do
	{
		if (run->row_count % LANDMARK_ROWS == 0)
		{
			uint64 landmark = make_landmark(run->staged_bytes + bytes.length, run->last_row);

			sp_page_write(change->relation, run->data.start,
						  offsetof(StagingHead, landmarks) +
							  run->row_count / LANDMARK_ROWS * sizeof(landmark),
						  &landmark, sizeof(landmark));
		}

		StagedRow header = {rows->rows[position], rows->origins[position], 0};
		Size start = sp_buffer_append(&bytes, &header, sizeof(header));

		sp_write_row(&bytes, rows->columns, rows->column_count, position);
		((StagedRow *) (bytes.data + start))->size = bytes.length - start - sizeof(header);
		run->first_row = Min(run->first_row, header.row);
		run->last_row = Max(run->last_row, header.row);
		run->row_count++;
	} while (++position < rows->row_count && !run_is_full(&change->meta, bytes.length, rows));

	append_bytes(change, run, &bytes);
	pfree(bytes.data);
	return position;
}

/*
 * Returns whether that closed a run. Of the rows, superseding replace older versions in the open
 * run. A run that is mostly such history closes early, so that a small, busy table stays quick to
 * scan.
 */
bool
sp_staging_append(Change *change, const PartitionBuilder *rows, int superseding)
{
	const DirectoryEntry *run = &change->meta.staging;
	uint64 version = change->meta.directory_version;

	/* All rows of a run have the same columns, so that sealing need not fill in any default. */
	if (run->column_count != rows->column_count || run_is_full(&change->meta, 0, rows))
		sp_staging_close(change);
	for (int position = 0; position < rows->row_count;)
	{
		if (run->row_count == 0)
			start_run(change, rows->column_count);
		position = fill_run(change, rows, position);
		if (run_is_full(&change->meta, 0, rows))
			sp_staging_close(change);
	}
	change->meta.superseded_rows += superseding;
	if (run->row_count >= VECTOR_ROWS && change->meta.superseded_rows >= run->row_count / 2)
	{
		change->meta.staging.flags |= ENTRY_SMALL;
		sp_staging_close(change);
	}
	return change->meta.directory_version != version;
}

/* A list of pointers to Extents. */
List *
sp_staging_extents(Relation relation, const DirectoryEntry *entry)
{
	BlockNumber starts[GROWING_EXTENTS];
	List *extents = NIL;

	sp_page_read(relation, entry->data.start, 0, sizeof(starts), starts);
	for (int index = 0; index < extents_for_bytes(entry->staged_bytes); index++)
	{
		Extent *extent = palloc(sizeof(Extent));

		*extent = (Extent){starts[index], 1U << index};
		extents = lappend(extents, extent);
	}
	return extents;
}

/* Free the pages of a partition or a staging run. */
void
sp_release_entry(Change *change, const DirectoryEntry *entry)
{
	ListCell *cell;

	if (!sp_entry_is_staging(entry))
	{
		sp_space_release(change, entry->data);
		sp_space_release(change, entry->side);
		return;
	}
	foreach(cell, sp_staging_extents(change->relation, entry))
		sp_space_release(change, *(Extent *) lfirst(cell));
}

void
sp_staging_open(StagingReader *reader, Relation relation, const DirectoryEntry *entry)
{
	Size landmark_count = (entry->row_count + LANDMARK_ROWS - 1) / LANDMARK_ROWS;

	reader->entry = *entry;
	sp_page_read(relation, entry->data.start, 0,
				 offsetof(StagingHead, landmarks) + landmark_count * sizeof(uint64), &reader->head);
	sp_blob_open(&reader->blob, relation, entry->data, entry->id);
	reader->blob.extents = reader->head.extents;
	reader->blob.source.size = entry->staged_bytes;
	sp_window_open(&reader->window, &reader->blob.source, entry->staged_bytes);
}

static Size
checked_size(const StagingReader *reader, const StagedRow *row, uint64 available)
{
	sp_check_stored(&reader->blob.source,
					available >= sizeof(StagedRow) && row->size <= available - sizeof(StagedRow) &&
						row->size % STORED_ALIGNMENT == 0,
					"A staged row has an invalid length.");
	return sizeof(StagedRow) + row->size;
}

/* Read the row at an offset, and advance that to the next. The first is at sizeof(StagingHead). */
const StagedRow *
sp_staging_row_at(StagingReader *reader, uint64 *offset)
{
	const StagedRow *header = sp_window_fetch(&reader->window, *offset, sizeof(StagedRow));
	Size size = checked_size(reader, header, reader->entry.staged_bytes - *offset);

	*offset += size;
	return sp_window_fetch(&reader->window, *offset - size, size);
}

void
sp_staging_read_vector(StagingReader *reader, int number, const StagedRow **rows)
{
	int row_count = (int) reader->entry.row_count;
	const uint64 *landmark = &reader->head.landmarks[number * (VECTOR_ROWS / LANDMARK_ROWS)];
	uint64 start = landmark_offset(landmark[0]);
	uint64 end = number + 1 < VECTORS_FOR_ROWS(row_count)
					 ? landmark_offset(landmark[VECTOR_ROWS / LANDMARK_ROWS])
					 : reader->entry.staged_bytes;
	const char *bytes = sp_window_fetch(&reader->window, start, end - start);
	Size position = 0;

	for (int row = 0; row < sp_rows_in_vector(row_count, number); row++)
	{
		rows[row] = (const StagedRow *) (bytes + position);
		position += checked_size(reader, rows[row], end - start - position);
	}
}

/* Rows arrive nearly in order, so the search starts where the first as high as this one did. */
const StagedRow *
sp_staging_find(StagingReader *reader, RowNumber row, int *position)
{
	int row_count = (int) reader->entry.row_count;
	int low = 0;
	int high = (row_count - 1) / LANDMARK_ROWS;

	while (low < high)
	{
		int middle = (low + high + 1) / 2;

		if (landmark_row(reader->head.landmarks[middle]) < row)
			low = middle;
		else
			high = middle - 1;
	}

	uint64 offset = landmark_offset(reader->head.landmarks[low]);

	for (*position = low * LANDMARK_ROWS; *position < row_count; (*position)++)
	{
		const StagedRow *staged = sp_staging_row_at(reader, &offset);

		if (staged->row == row)
			return staged;
	}
	return NULL;
}
