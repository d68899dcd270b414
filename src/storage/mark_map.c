/*
 * The radix tree of row marks. Its pointers change only under the structure lock, in the same WAL
 * record as the metapage. Buffer locks go from a leaf to an inner page to the metapage.
 */
#include "compat.h"

#include "encoding/bytes.h"
#include "storage/mark_map.h"
#include "storage/page.h"
#include "storage/space.h"

MarkRoot
sp_mark_root(Relation relation)
{
	MarkRoot root = {0};

	if (sp_file_has_fixed_blocks(relation))
		sp_page_read(relation, METAPAGE_BLOCK, offsetof(Metapage, marks), sizeof(root), &root);
	return root;
}

static uint64
ranges_below(Relation relation, uint32 height)
{
	uint64 count = 1;

	if (height > MAX_MARK_HEIGHT)
		sp_report_metadata_damage(relation, "The tree of row marks has an invalid height.");
	while (height-- > 0)
		count *= MARK_FANOUT;
	return count;
}

static bool
reaches(Relation relation, MarkRoot root, uint64 number)
{
	return root.height > 0 && number < ranges_below(relation, root.height);
}

/* The last pointer on the way to a range that the tree reaches. It holds the leaf, or zero. */
static Link
descend(Relation relation, MarkRoot root, uint64 number)
{
	Link link = {.target = root.block};

	for (uint32 height = root.height; height > 0 && link.target != 0; height--)
	{
		link.block = link.target;
		link.offset =
			number / ranges_below(relation, height - 1) % MARK_FANOUT * sizeof(BlockNumber);
		sp_page_read(relation, link.block, link.offset, sizeof(link.target), &link.target);
	}
	return link;
}

static BlockNumber
find_leaf(Relation relation, MarkRoot root, uint64 number)
{
	return reaches(relation, root, number) ? descend(relation, root, number).target : 0;
}

/* False if the range has no leaf. An older root serves for marks that were there in its time. */
bool
sp_range_open(MarkRange *range, Relation relation, MarkRoot root, uint64 number, int mode)
{
	BlockNumber block = find_leaf(relation, root, number);

	if (block == 0)
		return false;
	*range = (MarkRange){relation, number, sp_page_lock(relation, block, mode)};
	range->leaf = (const MarkLeaf *) sp_page_payload(range->buffer);
	return true;
}

void
sp_range_close(MarkRange *range)
{
	UnlockReleaseBuffer(range->buffer);
}

/* A page of any kind, all zeros but for two leading words. */
static BlockNumber
add_page(Change *change, uint32 first, uint32 second)
{
	uint32 words[] = {first, second};
	BlockNumber block = sp_space_allocate(change, 1).start;

	sp_pages_replace(change->relation, block, (const char *) words, sizeof(words));
	return block;
}

/* Add the next page that is missing on the way to a range. */
static void
grow_towards(Relation relation, uint64 number)
{
	Change *change = palloc(sizeof(Change));
	MarkRoot *root = &change->meta.marks;

	sp_change_begin(change, relation);
	if (!reaches(relation, *root, number))
		*root = (MarkRoot){add_page(change, root->block, 0), root->height + 1};
	else
	{
		Link link = descend(relation, *root, number);

		if (link.target == 0)
			change->link = (Link){link.block, link.offset, add_page(change, 0, 0)};
	}
	sp_change_commit(change);
	pfree(change);
}

/* An idle leaf may have been dropped while we waited for its lock. */
void
sp_range_open_for_writing(MarkRange *range, Relation relation, uint64 number)
{
	for (;;)
	{
		CHECK_FOR_INTERRUPTS();
		if (!sp_range_open(range, relation, sp_mark_root(relation), number, BUFFER_LOCK_EXCLUSIVE))
			grow_towards(relation, number);
		else if (!FullTransactionIdIsValid(range->leaf->header.idle_stamp) ||
				 find_leaf(relation, sp_mark_root(relation), number) ==
					 BufferGetBlockNumber(range->buffer))
			return;
		else
			sp_range_close(range);
	}
}

/* The caller must not hold the leaf's lock. */
void
sp_range_add_overflow(Relation relation, uint64 number, int bucket)
{
	Change *change = palloc(sizeof(Change));

	sp_change_begin(change, relation);

	Link link = {find_leaf(relation, change->meta.marks, number),
				 offsetof(MarkLeaf, overflow) + bucket * sizeof(BlockNumber)};

	if (link.block != 0)
	{
		sp_page_read(relation, link.block, link.offset, sizeof(link.target), &link.target);
		change->link = (Link){link.block, link.offset, add_page(change, 0, link.target)};
	}
	sp_change_commit(change);
	pfree(change);
}

/* A list of integers. */
List *
sp_range_overflow_blocks(const MarkRange *range)
{
	List *blocks = NIL;

	for (int bucket = 0; bucket < MARK_BUCKETS; bucket++)
		for (BlockNumber block = range->leaf->overflow[bucket]; block != 0;)
		{
			if (block == BufferGetBlockNumber(range->buffer) ||
				list_member_int(blocks, (int) block))
				sp_report_metadata_damage(range->relation, "Pages of row marks form a loop.");
			blocks = lappend_int(blocks, (int) block);
			sp_page_read(range->relation, block, offsetof(MarkOverflow, next), sizeof(block),
						 &block);
		}
	return blocks;
}

/*
 * A scan of an older version may still hold rows that only the leaf shows to be dead, so the leaf
 * stays until its stamp has passed.
 */
void
sp_range_drop_if_idle(Relation relation, uint64 number)
{
	Change *change = palloc(sizeof(Change));
	MarkRange range;
	ListCell *cell;

	sp_change_begin(change, relation);
	if (!sp_range_open(&range, relation, change->meta.marks, number, BUFFER_LOCK_EXCLUSIVE))
		elog(ERROR, "a leaf of row marks has gone missing");
	if (sp_stamp_has_passed(relation, range.leaf->header.idle_stamp))
	{
		sp_log_standby_conflict(relation, range.leaf->header.idle_stamp);
		foreach(cell, lappend_int(sp_range_overflow_blocks(&range),
								  (int) BufferGetBlockNumber(range.buffer)))
			sp_space_release(change, (Extent){lfirst_int(cell), 1});
		change->link = descend(relation, change->meta.marks, number);
		change->link.target = 0;
		sp_change_commit(change);
	}
	else
		sp_change_abandon(change);
	sp_range_close(&range);
	pfree(change);
}

static void
list_places(Relation relation, BlockNumber block, uint32 height, uint64 first_range,
			ByteBuffer *places)
{
	MarkPlace place = {first_range, block, height == 0};

	CHECK_FOR_INTERRUPTS();
	sp_buffer_append(places, &place, sizeof(place));
	if (height == 0)
		return;

	BlockNumber *children = palloc(MARK_FANOUT * sizeof(BlockNumber));

	sp_page_read(relation, block, 0, MARK_FANOUT * sizeof(BlockNumber), children);
	for (Size child = 0; child < MARK_FANOUT; child++)
		if (children[child] != 0)
			list_places(relation, children[child], height - 1,
						first_range + child * ranges_below(relation, height - 1), places);
	pfree(children);
}

/* Every inner page and leaf. The leaves are in order of their ranges. */
MarkPlace *
sp_mark_places(Relation relation, MarkRoot root, Size *count)
{
	ByteBuffer places = {0};

	if (reaches(relation, root, 0))
		list_places(relation, root.block, root.height, 0, &places);
	*count = places.length / sizeof(MarkPlace);
	return (MarkPlace *) places.data;
}
