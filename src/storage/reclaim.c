/* Truncating the file, and zeroing free pages after a compaction. */
#include "compat.h"

#include "storage/lmgr.h"

#include "storage/page.h"
#include "storage/reclaim.h"
#include "storage/reservation.h"
#include "storage/space.h"

/* Inserters wait for the structure lock, so it is let go after this many pages. */
#define SCRUB_STEP_PAGES 256

/* As for heap, truncating must gain this many pages, or this share of the file. */
#define TRUNCATION_PAGES 1000
#define TRUNCATION_DIVISOR 16

static bool
has_unsettled_rewrite(const Metapage *meta)
{
	for (uint32 index = 0; index < meta->root_count; index++)
		if ((meta->root[index].flags & (ENTRY_SHADOW | ENTRY_RETIRED)) != 0)
			return true;
	return false;
}

/*
 * With AccessExclusiveLock, which standbys honour too, nobody is reading any older version. So
 * every free page can be used, zeroed or cut off at once.
 */
static bool
reclaim_if_alone(Change *change, Relation relation)
{
	if (!ConditionalLockRelation(relation, AccessExclusiveLock))
		return false;
	sp_change_begin(change, relation);
	sp_space_forget_readers(change);
	sp_space_trim(change);
	sp_change_commit(change);
	if (change->meta.block_count < RelationGetNumberOfBlocks(relation))
	{
		/* The file must never be shorter than a metapage that survives a crash says. */
		XLogFlush(XactLastRecEnd);
		RelationTruncate(relation, change->meta.block_count);
	}
	UnlockRelation(relation, AccessExclusiveLock);
	return true;
}

static void
zero_page(Relation relation, BlockNumber block)
{
	Buffer buffer = sp_page_lock(relation, block, BUFFER_LOCK_SHARE);
	bool is_blank = ((PageHeader) BufferGetPage(buffer))->pd_lower <= SizeOfPageHeaderData;

	UnlockReleaseBuffer(buffer);
	if (!is_blank)
		sp_pages_replace(relation, block, NULL, 0);
}

/* Zero some free pages from this block on; return the block to go on from, or zero at the end. */
static BlockNumber
scrub_step(Change *change, BlockNumber block, bool *is_complete)
{
	Relation relation = change->relation;
	const FreeExtent *next = NULL;

	sp_space_load(change);
	for (const FreeExtent *free = change->free; free < change->free + change->free_count; free++)
		if (free->extent.start + free->extent.count > block &&
			(next == NULL || free->extent.start < next->extent.start))
			next = free;
	if (next == NULL)
		return 0;
	block = Max(block, next->extent.start);

	BlockNumber end = Min(next->extent.start + next->extent.count, block + SCRUB_STEP_PAGES);
	BlockNumber file_end = RelationGetNumberOfBlocks(relation);

	if (sp_stamp_has_passed(relation, next->stamp))
	{
		sp_space_evict_readers(relation, next);
		for (; block < Min(end, file_end); block++)
			zero_page(relation, block);
	}
	else
		*is_complete = false;
	return end;
}

/* Returns whether every free page could be zeroed. */
static bool
scrub(Change *change, Relation relation)
{
	bool is_complete = true;

	for (BlockNumber block = FIXED_BLOCKS; block != 0;)
	{
		sp_vacuum_delay_point();
		sp_change_begin(change, relation);
		block = scrub_step(change, block, &is_complete);
		change->meta.needs_scrubbing =
			block != 0 || !is_complete || has_unsettled_rewrite(&change->meta);
		sp_change_commit(change);
	}
	return is_complete;
}

/*
 * The caller holds ShareUpdateExclusiveLock. A standby keeps an AccessExclusiveLock until VACUUM
 * commits, so this comes last, and takes one only for a good reason.
 */
void
sp_reclaim_free_pages(Relation relation, bool may_lock)
{
	Change *change = palloc(sizeof(Change));

	sp_change_begin(change, relation);

	BlockNumber size = RelationGetNumberOfBlocks(relation);
	BlockNumber free_end = size - Min(size, sp_space_end_of_use(change));
	bool truncates =
		free_end > 0 && (free_end >= TRUNCATION_PAGES || free_end >= size / TRUNCATION_DIVISOR);
	bool scrubs = change->meta.needs_scrubbing;

	sp_change_abandon(change);
	scrubs = scrubs && !scrub(change, relation);
	if (may_lock && (truncates || scrubs) && reclaim_if_alone(change, relation) && scrubs)
		scrub(change, relation);
}

static bool
holds_nothing(Relation relation)
{
	Metapage meta;

	sp_metapage_read(relation, &meta);
	return sp_file_has_fixed_blocks(relation) && sp_metapage_row_count(&meta) == 0 &&
		   (RelationGetIndexList(relation) == NIL ||
			meta.unindexed_rows == sp_next_row_number(relation));
}

/* Row numbers then start again, so no index may hold any. */
void
sp_truncate_if_empty(Relation relation)
{
	if (!holds_nothing(relation) || !ConditionalLockRelation(relation, AccessExclusiveLock))
		return;
	if (holds_nothing(relation))
	{
		XLogFlush(XactLastRecEnd);
		RelationTruncate(relation, 0);
	}
	UnlockRelation(relation, AccessExclusiveLock);
}
