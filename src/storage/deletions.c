/* Turning the marks of ranges into masks over the positions of a vector. */
#include "compat.h"

#include "storage/deletions.h"

void
sp_deletions_init(Deletions *deletions, MarkRoot root, Snapshot snapshot, bool notes_conflicts)
{
	deletions->snapshot = snapshot;
	deletions->notes_conflicts = notes_conflicts;
	deletions->root = root;
	deletions->range_end = 0;
}

/* Returns whether any row of the range is deleted. */
static bool
load_range(Deletions *deletions, Relation relation, uint64 number)
{
	Origin last = {InvalidTransactionId, 0};
	bool is_seen = false;
	MarkRange range;

	if (deletions->range_end == number + 1)
		return deletions->has_any;
	deletions->range_end = number + 1;
	deletions->has_any = false;
	if (!sp_range_open(&range, relation, deletions->root, number, BUFFER_LOCK_SHARE))
		return false;

	Marks marks = sp_range_collect(&range, ALL_WORDS, PG_UINT64_MAX);

	deletions->has_any = range.leaf->header.has_dead;
	memcpy(deletions->rows, range.leaf->dead, sizeof(deletions->rows));
	sp_range_close(&range);
	foreach_mark(mark, marks)
	{
		if (!sp_mark_ends_row(mark))
			continue;
		if (!sp_origins_equal(mark->origin, last))
			is_seen = sp_sees_deletion(deletions->notes_conflicts ? relation : NULL, mark->origin,
									   deletions->snapshot);
		last = mark->origin;
		deletions->rows[mark->word] |= is_seen ? mark->rows : 0;
		deletions->has_any |= is_seen;
	}
	return deletions->has_any;
}

static uint64
word_of_rows(Deletions *deletions, Relation relation, RowNumber row)
{
	return load_range(deletions, relation, row / RANGE_ROWS) ? deletions->rows[sp_row_word(row)]
															 : 0;
}

bool
sp_row_is_deleted(Deletions *deletions, Relation relation, RowNumber row)
{
	return (word_of_rows(deletions, relation, row) & sp_row_bit(row)) != 0;
}

/* Reads no range past the last row's, which the next vector would have to go back from. */
static void
mask_consecutive(Deletions *deletions, Relation relation, RowNumber first, int count,
				 RowMask *deleted)
{
	int shift = (int) (first % 64);
	uint64 lower = word_of_rows(deletions, relation, first);

	for (int word = 0; word < WORDS_FOR_ROWS(count); word++)
	{
		uint64 upper = word_of_rows(deletions, relation, first + Min(64 * (word + 1), count - 1));

		deleted->words[word] &= lower >> shift | (upper << 1) << (63 - shift);
		lower = upper;
	}
}

/* Returns whether there are any; if not, the mask may be left unset. */
bool
sp_deleted_rows(Deletions *deletions, PartitionReader *reader, int vector_number, RowMask *deleted)
{
	Relation relation = reader->layout->relation;
	int count = sp_rows_in_vector(reader->row_count, vector_number);
	RowNumber low;
	RowNumber high;

	if (deletions->root.height == 0)
		return false;
	sp_reader_row_span(reader, vector_number, &low, &high);

	if (low / RANGE_ROWS == high / RANGE_ROWS && !load_range(deletions, relation, low / RANGE_ROWS))
		return false;
	if (!sp_entry_is_staging(&reader->entry) && high - low + 1 == (RowNumber) count)
	{
		sp_mask_fill(deleted, count);
		mask_consecutive(deletions, relation, low, count, deleted);
		return !sp_mask_is_empty(deleted);
	}

	const int64 *numbers = sp_reader_row_numbers(reader, vector_number);

	sp_mask_fill(deleted, 0);
	for (int row = 0; row < count; row++)
		deleted->words[row / 64] |=
			(word_of_rows(deletions, relation, numbers[row]) >> (numbers[row] % 64) & 1)
			<< (row % 64);
	return !sp_mask_is_empty(deleted);
}
