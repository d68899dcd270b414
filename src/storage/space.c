/* The free list. It is replaced together with the metapage, so no crash can leak a page. */
#include "compat.h"

#include "utils/snapmgr.h"

#include "storage/blob.h"
#include "storage/page.h"
#include "storage/space.h"

/* For pages that nobody can be reading. */
#define NO_READERS_STAMP FullTransactionIdFromU64(BootstrapTransactionId)

/* Whether every snapshot on this server was taken after the stamp. */
bool
sp_stamp_has_passed(Relation relation, FullTransactionId stamp)
{
	if (FullTransactionIdEquals(stamp, NO_READERS_STAMP))
		return true;

	/* The horizon of a temporary table ignores the open cursors of its own connection. */
	return FullTransactionIdIsValid(stamp) &&
		   GlobalVisCheckRemovableFullXid(RelationUsesLocalBuffers(relation) ? NULL : relation,
										  stamp);
}

void
sp_space_load(Change *change)
{
	const Metapage *meta = &change->meta;
	bool is_spilled = meta->free_spill.count > 0;
	Size size = meta->free_count * sizeof(FreeExtent);

	if (change->free != NULL)
		return;
	if (size > (is_spilled ? (Size) meta->free_spill.count * PAGE_PAYLOAD : sizeof(meta->free)) ||
		meta->free_count > meta->block_count)
		sp_report_metadata_damage(change->relation, "The free list has an invalid length.");

	change->free_count = (int) meta->free_count;
	change->free_capacity = change->free_count + INLINE_FREE_EXTENTS;
	change->free = palloc(change->free_capacity * sizeof(FreeExtent));
	if (is_spilled)
	{
		Blob blob;

		sp_blob_open(&blob, change->relation, meta->free_spill, 0);
		sp_source_read(&blob.source, 0, size, change->free);
	}
	else
		memcpy(change->free, meta->free, size);

	for (FreeExtent *free = change->free; free < change->free + change->free_count; free++)
	{
		if (free->extent.start < FIXED_BLOCKS ||
			(uint64) free->extent.start + free->extent.count > meta->block_count)
			sp_report_metadata_damage(change->relation, "The free list names an invalid page.");

		/* A crash can come between unlinking pages and stamping them. */
		if (!FullTransactionIdIsValid(free->stamp))
			free->stamp = FullTransactionIdIsValid(meta->free_stamp) ? meta->free_stamp
																	 : ReadNextFullTransactionId();
	}
}

static int
compare_starts(const void *left, const void *right)
{
	BlockNumber left_start = ((const FreeExtent *) left)->extent.start;
	BlockNumber right_start = ((const FreeExtent *) right)->extent.start;

	return (left_start > right_start) - (left_start < right_start);
}

/* Sort the list and join neighbours, unless that would make usable pages wait again. */
static void
tidy(Change *change)
{
	int kept = 0;

	qsort(change->free, change->free_count, sizeof(FreeExtent), compare_starts);
	for (const FreeExtent *next = change->free; next < change->free + change->free_count; next++)
	{
		FreeExtent *last = &change->free[Max(kept - 1, 0)];

		if (next->extent.count == 0)
			continue;
		if (kept > 0 && last->extent.start + last->extent.count == next->extent.start &&
			(FullTransactionIdEquals(last->stamp, next->stamp) ||
			 (sp_stamp_has_passed(change->relation, last->stamp) &&
			  sp_stamp_has_passed(change->relation, next->stamp))))
		{
			last->extent.count += next->extent.count;
			last->stamp.value = Max(last->stamp.value, next->stamp.value);
		}
		else
			change->free[kept++] = *next;
	}
	change->free_count = kept;
}

/* Call before overwriting free pages whose stamp has passed here, but perhaps not on standbys. */
void
sp_space_evict_readers(Relation relation, const FreeExtent *free)
{
	if (!FullTransactionIdEquals(free->stamp, NO_READERS_STAMP))
		sp_log_standby_conflict(relation, free->stamp);
}

/* The best fit, and among equals the lowest, which leaves the end of the file free. */
static FreeExtent *
find_fit(Change *change, uint64 page_count)
{
	FreeExtent *best = NULL;

	for (FreeExtent *free = change->free; free < change->free + change->free_count; free++)
		if (free->extent.count >= page_count &&
			(best == NULL || free->extent.count < best->extent.count) &&
			sp_stamp_has_passed(change->relation, free->stamp))
			best = free;
	return best;
}

Extent
sp_space_allocate(Change *change, uint64 page_count)
{
	Metapage *meta = &change->meta;

	if (change->free == NULL)
	{
		sp_space_load(change);
		tidy(change);
	}

	FreeExtent *fit = find_fit(change, page_count);

	if (fit != NULL)
	{
		sp_space_evict_readers(change->relation, fit);
		fit->extent.start += page_count;
		fit->extent.count -= page_count;
		change->free_changed = true;
		return (Extent){fit->extent.start - page_count, page_count};
	}
	if (meta->block_count + page_count > MaxBlockNumber)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("cannot extend table \"%s\" beyond %u blocks",
					   RelationGetRelationName(change->relation), MaxBlockNumber));
	meta->block_count += page_count;
	return (Extent){meta->block_count - page_count, page_count};
}

static void
add_free(Change *change, Extent extent, FullTransactionId stamp)
{
	if (extent.count == 0)
		return;
	sp_space_load(change);
	if (change->free_count == change->free_capacity)
	{
		change->free_capacity *= 2;
		change->free = repalloc(change->free, change->free_capacity * sizeof(FreeExtent));
	}
	change->free[change->free_count++] = (FreeExtent){extent, stamp};
	change->free_changed = true;
}

/*
 * The caller holds ShareUpdateExclusiveLock. That keeps VACUUM safe, whose snapshot holds back no
 * horizon.
 */
void
sp_space_release(Change *change, Extent extent)
{
	add_free(change, extent, InvalidFullTransactionId);
	change->released_pages |= extent.count > 0;
}

void
sp_space_save(Change *change)
{
	Metapage *meta = &change->meta;
	Extent spill = {0};

	if (!change->free_changed)
		return;
	tidy(change);

	/* The old list's pages are added after allocating, so that they survive a failed change. */
	if (change->free_count >= INLINE_FREE_EXTENTS)
		spill = sp_space_allocate(change,
								  PAGES_FOR_BYTES((change->free_count + 1) * sizeof(FreeExtent)));
	add_free(change, meta->free_spill, NO_READERS_STAMP);

	Size size = change->free_count * sizeof(FreeExtent);

	if (spill.count > 0)
		sp_pages_replace(change->relation, spill.start, (const char *) change->free, size);
	else
		memcpy(meta->free, change->free, size);
	meta->free_spill = spill;
	meta->free_count = change->free_count;
	if (change->released_pages)
		meta->free_stamp = InvalidFullTransactionId;
}

/* The block from which all pages are free. */
BlockNumber
sp_space_end_of_use(Change *change)
{
	BlockNumber end = change->meta.block_count;

	sp_space_load(change);
	tidy(change);
	for (int index = change->free_count - 1; index >= 0; index--)
		if (change->free[index].extent.start + change->free[index].extent.count == end)
			end = change->free[index].extent.start;
	return end;
}

/* Make all free pages usable now. AccessExclusiveLock must rule out readers. */
void
sp_space_forget_readers(Change *change)
{
	sp_space_load(change);
	for (int index = 0; index < change->free_count; index++)
		change->free[index].stamp = NO_READERS_STAMP;
	change->free_changed = true;
}

/* Give up the free pages at the end. AccessExclusiveLock must rule out readers. */
void
sp_space_trim(Change *change)
{
	change->meta.block_count = sp_space_end_of_use(change);
	while (change->free_count > 0 &&
		   change->free[change->free_count - 1].extent.start >= change->meta.block_count)
		change->free_count--;
	change->free_changed = true;
}
