/*
 * The marks of a range lie in its leaf and, when that is full, in the overflow pages of their
 * bucket. Every WAL record names the leaf first, so replay locks pages in the order readers do.
 */
#include "compat.h"

#include "storage/procarray.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "encoding/bytes.h"
#include "storage/marks.h"
#include "storage/page.h"
#include "storage/visibility.h"

#define MOST_MARKS_ON_PAGE (PAGE_PAYLOAD / sizeof(Mark))

/* Tidying that frees fewer places than this would only have to be repeated at once. */
#define WORTHWHILE_ROOM 32

/* A walk over the leaf and then the overflow pages of some buckets. */
typedef struct Walk
{
	const MarkRange *range;
	int mode;
	uint32 buckets; /* those still to visit */
	BlockNumber next;
	uint32 pages_seen;

	Buffer buffer;
	uint32 offset; /* of marks, in the payload */
	const Mark *marks;
	uint32 count;
	uint32 capacity;
} Walk;

static void
enter_page(Walk *walk, Buffer buffer, uint32 offset)
{
	walk->buffer = buffer;
	walk->offset = offset;
	walk->marks = (const Mark *) (sp_page_payload(buffer) + offset);
	walk->count = *(const uint32 *) sp_page_payload(buffer);
	walk->capacity = (PAGE_PAYLOAD - offset) / sizeof(Mark);
	if (walk->count > walk->capacity)
		sp_report_metadata_damage(walk->range->relation,
								  "A page of row marks has an invalid count.");
}

static void
begin_walk(Walk *walk, const MarkRange *range, uint32 buckets, int mode)
{
	*walk = (Walk){.range = range, .mode = mode, .buckets = buckets};
	enter_page(walk, range->buffer, offsetof(MarkLeaf, marks));
}

static void
end_walk(Walk *walk)
{
	if (walk->buffer != walk->range->buffer)
		UnlockReleaseBuffer(walk->buffer);
	walk->buffer = walk->range->buffer;
}

/* Ends the walk when it returns false. */
static bool
next_page(Walk *walk)
{
	const MarkRange *range = walk->range;

	end_walk(walk);
	for (; walk->next == 0 && walk->buckets != 0; walk->buckets &= walk->buckets - 1)
		walk->next = range->leaf->overflow[__builtin_ctz(walk->buckets)];
	if (walk->next == 0)
		return false;

	/* Interrupts are held off here, and the count is far above what any load could cause. */
	if (walk->next == BufferGetBlockNumber(range->buffer) || ++walk->pages_seen > PG_UINT16_MAX)
		sp_report_metadata_damage(range->relation, "Pages of row marks form a loop.");
	enter_page(walk, sp_page_lock(range->relation, walk->next, walk->mode),
			   offsetof(MarkOverflow, marks));
	walk->next = ((const MarkOverflow *) sp_page_payload(walk->buffer))->next;
	return true;
}

static uint32
bucket_bit(int word)
{
	return word == ALL_WORDS ? PG_UINT16_MAX : 1U << BUCKET_OF_WORD(word);
}

static void
check_mark(const MarkRange *range, const Mark *mark)
{
	if (mark->word >= RANGE_WORDS || mark->kind > MARK_MOVE)
		sp_report_metadata_damage(range->relation, "A row mark is invalid.");
}

/* The marks on any of these rows of a word, or of all words. */
Marks
sp_range_collect(const MarkRange *range, int word, uint64 rows)
{
	static ByteBuffer copies = {0};
	MemoryContext caller = MemoryContextSwitchTo(TopMemoryContext);
	Walk walk;

	copies.length = 0;
	sp_buffer_reserve(&copies, 0);
	MemoryContextSwitchTo(caller);

	begin_walk(&walk, range, range->leaf->header.buckets_in_use & bucket_bit(word),
			   BUFFER_LOCK_SHARE);
	do
	{
		Mark *copy = (Mark *) sp_buffer_reserve(&copies, walk.count * sizeof(Mark));

		for (const Mark *mark = walk.marks; mark < walk.marks + walk.count; mark++)
			if ((word == ALL_WORDS || mark->word == word) && (mark->rows & rows) != 0)
			{
				check_mark(range, mark);
				*copy++ = *mark;
			}
		copies.length = (char *) copy - copies.data;
	} while (next_page(&walk));
	return (Marks){(const Mark *) copies.data, (int) (copies.length / sizeof(Mark)),
				   word == ALL_WORDS ? 0 : range->leaf->dead[word] & rows};
}

Marks
sp_row_marks(Relation relation, MarkRoot root, RowNumber row)
{
	static const Mark none[1];
	MarkRange range;

	if (!sp_range_open(&range, relation, root, row / RANGE_ROWS, BUFFER_LOCK_SHARE))
		return (Marks){none, 0, 0};

	Marks marks = sp_range_collect(&range, sp_row_word(row), sp_row_bit(row));

	sp_range_close(&range);
	return marks;
}

/* Begin an edit with the leaf's new header, which says that the leaf is in use. */
static void
begin_edit(PageEdit *edit, const MarkRange *range, MarkLeafHeader header)
{
	header.changes++;
	header.idle_stamp = InvalidFullTransactionId;
	sp_edit_begin(edit, range->relation);
	sp_edit_write_changes(edit, range->buffer, 0, &header, sizeof(header));
}

/* Write one mark of the walk's page, and leave the page with count. */
static void
edit_page(PageEdit *edit, const Walk *walk, uint32 index, const Mark *mark, uint32 count)
{
	sp_edit_write(edit, walk->buffer, walk->offset + index * sizeof(Mark), mark, sizeof(Mark));
	if (count != walk->count)
		sp_edit_write(edit, walk->buffer, 0, &count, sizeof(count));
}

static void
store(const Walk *walk, uint32 index, const Mark *mark)
{
	MarkLeafHeader header = walk->range->leaf->header;
	PageEdit edit;

	if (walk->buffer != walk->range->buffer)
		header.buckets_in_use |= bucket_bit(mark->word);
	begin_edit(&edit, walk->range, header);
	edit_page(&edit, walk, index, mark, Max(walk->count, index + 1));
	sp_edit_finish(&edit);
}

static bool
can_join(const Mark *mark, const Mark *addition)
{
	if (mark->word != addition->word || mark->kind != addition->kind ||
		!sp_origins_equal(mark->origin, addition->origin) || mark->kind == MARK_SPECULATIVE)
		return false;
	return !sp_mark_has_successor(mark) ||
		   (addition->rows > mark->rows &&
			sp_mark_successor(addition, addition->rows) == sp_mark_successor(mark, 0));
}

/* Join a mark of the same command, or take an obsolete one's place. */
static bool
reuse_place(const MarkRange *range, const Mark *mark, const Mark *obsolete)
{
	Walk walk;

	begin_walk(&walk, range, range->leaf->header.buckets_in_use & bucket_bit(mark->word),
			   BUFFER_LOCK_EXCLUSIVE);
	do
		for (int index = (int) walk.count - 1; index >= 0; index--)
		{
			if (walk.marks[index].word != mark->word)
				continue;

			Mark updated = walk.marks[index];

			if (can_join(&updated, mark))
				updated.rows |= mark->rows;
			else if (obsolete != NULL && memcmp(&updated, obsolete, sizeof(Mark)) == 0)
				updated = *mark;
			else
				continue;
			store(&walk, index, &updated);
			end_walk(&walk);
			return true;
		}
	while (next_page(&walk));
	return false;
}

/* Append to the first page that has this much room. */
static bool
append(const MarkRange *range, const Mark *mark, uint32 room)
{
	Walk walk;

	begin_walk(&walk, range, bucket_bit(mark->word), BUFFER_LOCK_EXCLUSIVE);
	while (walk.count + room > walk.capacity)
		if (!next_page(&walk))
			return false;
	store(&walk, walk.count, mark);
	end_walk(&walk);
	return true;
}

/*
 * Add a mark, perhaps in place of an obsolete one of the same word, and close the range. False
 * means that room had to be made without the lock, and the caller must look and decide again.
 */
bool
sp_range_add(MarkRange *range, const Mark *mark, const Mark *obsolete)
{
	bool added = reuse_place(range, mark, obsolete) || append(range, mark, 1);

	if (!added)
	{
		sp_range_tidy(range, InvalidTransactionId);
		added = append(range, mark, WORTHWHILE_ROOM);
	}
	sp_range_close(range);
	if (!added)
		sp_range_add_overflow(range->relation, range->number, BUCKET_OF_WORD(mark->word));
	return added;
}

/* For a mark that can conflict with none. */
void
sp_put_mark(Relation relation, RowNumber row, const Mark *mark)
{
	MarkRange range;

	do
		sp_range_open_for_writing(&range, relation, row / RANGE_ROWS);
	while (!sp_range_add(&range, mark, NULL));
}

static bool
is_seen_by_all(Relation relation, TransactionId xid, TransactionId oldest_xmin)
{
	if (TransactionIdIsValid(oldest_xmin))
		return TransactionIdPrecedes(xid, oldest_xmin);
	return GlobalVisTestIsRemovableXid(GlobalVisTestFor(relation), xid);
}

/* Returns how many marks stay. */
static uint32
tidy_page(const Walk *walk, TransactionId oldest_xmin)
{
	const MarkRange *range = walk->range;
	MarkLeafHeader header = range->leaf->header;
	TransactionId newest_folded = InvalidTransactionId;
	Mark kept[MOST_MARKS_ON_PAGE];
	uint64 dead[RANGE_WORDS];
	uint32 count = 0;
	PageEdit edit;

	memcpy(dead, range->leaf->dead, sizeof(dead));
	for (const Mark *mark = walk->marks; mark < walk->marks + walk->count; mark++)
	{
		Outcome outcome = sp_transaction_outcome(mark->origin.xid);
		bool has_ended_rows = outcome == OUTCOME_COMMITTED && sp_mark_ends_row(mark);

		check_mark(range, mark);
		if (has_ended_rows && is_seen_by_all(range->relation, mark->origin.xid, oldest_xmin))
		{
			dead[mark->word] |= mark->rows;
			header.has_dead = true;
			if (TransactionIdFollows(mark->origin.xid, newest_folded))
				newest_folded = mark->origin.xid;
		}
		else if (has_ended_rows || outcome == OUTCOME_RUNNING)
			kept[count++] = *mark;
	}
	if (count == walk->count)
		return count;

	if (TransactionIdIsValid(newest_folded))
		sp_log_standby_conflict(range->relation, sp_full_transaction_id(newest_folded));
	begin_edit(&edit, range, header);
	sp_edit_write_changes(&edit, range->buffer, offsetof(MarkLeaf, dead), dead, sizeof(dead));
	sp_edit_write_changes(&edit, walk->buffer, walk->offset, kept, count * sizeof(Mark));
	sp_edit_write(&edit, walk->buffer, 0, &count, sizeof(count));
	sp_edit_finish(&edit);
	return count;
}

/*
 * Drop the marks that no longer matter, and fold into the bitmap the deletions before oldest_xmin;
 * if that is invalid, those that every snapshot sees.
 */
void
sp_range_tidy(MarkRange *range, TransactionId oldest_xmin)
{
	uint16 still_in_use = 0;
	Walk walk;

	begin_walk(&walk, range, range->leaf->header.buckets_in_use, BUFFER_LOCK_EXCLUSIVE);
	do
		if (tidy_page(&walk, oldest_xmin) > 0 && walk.buffer != range->buffer)
			still_in_use |= bucket_bit(walk.marks[0].word);
	while (next_page(&walk));

	MarkLeafHeader header = range->leaf->header;
	PageEdit edit;

	if (header.buckets_in_use == still_in_use)
		return;
	header.buckets_in_use = still_in_use;
	begin_edit(&edit, range, header);
	sp_edit_finish(&edit);
}

/* For a leaf that has no marks, and none of whose dead rows is stored any more. */
void
sp_range_set_idle(MarkRange *range)
{
	FullTransactionId stamp = ReadNextFullTransactionId();
	PageEdit edit;

	sp_edit_begin(&edit, range->relation);
	sp_edit_write(&edit, range->buffer, offsetof(MarkLeafHeader, idle_stamp), &stamp,
				  sizeof(stamp));
	sp_edit_finish(&edit);
}

/* Remove the mark of a speculative insertion. One that failed is dead at once, to all. */
void
sp_end_speculation(Relation relation, RowNumber row, const Mark *mark, bool succeeded)
{
	MarkRange range;
	PageEdit edit;
	Walk walk;

	sp_range_open_for_writing(&range, relation, row / RANGE_ROWS);
	begin_walk(&walk, &range, bucket_bit(mark->word), BUFFER_LOCK_EXCLUSIVE);
	do
		for (int index = (int) walk.count - 1; index >= 0; index--)
		{
			if (memcmp(&walk.marks[index], mark, sizeof(Mark)) != 0)
				continue;

			MarkLeafHeader header = range.leaf->header;
			uint64 dead = range.leaf->dead[mark->word] | mark->rows;

			header.has_dead |= !succeeded;
			begin_edit(&edit, &range, header);
			if (!succeeded)
				sp_edit_write(&edit, range.buffer,
							  offsetof(MarkLeaf, dead) + mark->word * sizeof(dead), &dead,
							  sizeof(dead));
			edit_page(&edit, &walk, index, &walk.marks[walk.count - 1], walk.count - 1);
			sp_edit_finish(&edit);
			end_walk(&walk);
			sp_range_close(&range);
			return;
		}
	while (next_page(&walk));
	elog(ERROR, "the mark of a speculative insertion has gone missing");
}
