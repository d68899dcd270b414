/* Row sets are hash tables of small bitmaps, in at most maintenance_work_mem. */
#include "compat.h"

#include "storage/row_set.h"
#include "vector/row_mask.h"

#define PIECE_ROWS 2048

typedef struct RowSetPiece
{
	uint64 number;
	uint64 rows[PIECE_ROWS / 64];
} RowSetPiece;

void
sp_row_set_init(RowSet *set, RowNumber start, RowNumber end)
{
	HASHCTL control = {
		.keysize = sizeof(uint64), .entrysize = sizeof(RowSetPiece), .hcxt = CurrentMemoryContext};

	*set = (RowSet){
		start, end,
		hash_create("snowprune row set", 64, &control, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT),
		(long) ((Size) maintenance_work_mem * 1024 / (sizeof(RowSetPiece) + 4 * sizeof(void *)))};
}

void
sp_row_set_free(RowSet *set)
{
	hash_destroy(set->pieces);
}

/* Give up the upper quarter of what the pieces span. */
static void
shrink(RowSet *set)
{
	uint64 lowest = PG_UINT64_MAX;
	uint64 highest = 0;
	HASH_SEQ_STATUS walk;
	RowSetPiece *piece;

	hash_seq_init(&walk, set->pieces);
	while ((piece = hash_seq_search(&walk)) != NULL)
	{
		lowest = Min(lowest, piece->number);
		highest = Max(highest, piece->number);
	}
	set->end = (highest - (highest - lowest) / 4) * PIECE_ROWS;
	set->latest = NULL;
	hash_seq_init(&walk, set->pieces);
	while ((piece = hash_seq_search(&walk)) != NULL)
		if (piece->number * PIECE_ROWS >= set->end)
			hash_search(set->pieces, &piece->number, HASH_REMOVE, NULL);
}

static bool
is_in_window(const RowSet *set, RowNumber row)
{
	return row >= set->start && row < set->end;
}

static RowSetPiece *
find_piece(RowSet *set, RowNumber row, HASHACTION action)
{
	uint64 number = row / PIECE_ROWS;
	bool found;

	if (set->latest != NULL && set->latest->number == number)
		return set->latest;
	set->latest = hash_search(set->pieces, &number, action, &found);
	if (!found && set->latest != NULL)
		memset(set->latest->rows, 0, sizeof(set->latest->rows));
	return set->latest;
}

/* Whether adding one more row could shrink the window. */
bool
sp_row_set_is_full(const RowSet *set)
{
	return hash_get_num_entries(set->pieces) >= set->most_pieces;
}

/* A row outside the window is ignored. */
void
sp_row_set_add(RowSet *set, RowNumber row)
{
	if (!is_in_window(set, row))
		return;

	const RowSetPiece *previous = set->latest;

	sp_bit_set(find_piece(set, row, HASH_ENTER)->rows, row % PIECE_ROWS);
	if (set->latest != previous && hash_get_num_entries(set->pieces) > set->most_pieces)
		shrink(set);
}

/* Whether the row is within the window but not in the set. */
bool
sp_row_set_lacks(RowSet *set, RowNumber row)
{
	if (!is_in_window(set, row))
		return false;

	const RowSetPiece *piece = find_piece(set, row, HASH_FIND);

	return piece == NULL || !sp_bit_test(piece->rows, row % PIECE_ROWS);
}

bool
sp_row_set_overlaps(const RowSet *set, const DirectoryEntry *entry)
{
	return entry->first_row < set->end && entry->last_row >= set->start;
}
