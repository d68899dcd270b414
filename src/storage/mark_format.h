/*
 * Row marks record deletions, updates and locks, apart from the rows. A radix tree maps each range
 * of row numbers to a leaf page. The leaf's lock also covers its overflow pages.
 */
#ifndef SNOWPRUNE_STORAGE_MARK_FORMAT_H
#define SNOWPRUNE_STORAGE_MARK_FORMAT_H

#include "nodes/lockoptions.h"

#include "storage/format.h"

#define RANGE_ROWS 8192
#define RANGE_WORDS (RANGE_ROWS / 64)
#define MARK_BUCKETS 16
#define BUCKET_OF_WORD(word) ((word) / (RANGE_WORDS / MARK_BUCKETS))

/* An inner page of the tree is an array of block numbers, with zero for none. */
#define MARK_FANOUT (PAGE_PAYLOAD / sizeof(BlockNumber))
#define MAX_MARK_HEIGHT 3

typedef enum MarkKind
{
	/* The four strengths of lock, in the order of LockTupleMode. */
	MARK_KEY_SHARE = 0,
	MARK_SHARE = 1,
	MARK_NO_KEY_EXCLUSIVE = 2,
	MARK_EXCLUSIVE = 3,

	MARK_SPECULATIVE = 4, /* an undecided ON CONFLICT insertion; the command is its token */

	/* These end the row. */
	MARK_UPDATE = 5, /* of no key column */
	MARK_KEY_UPDATE = 6,
	MARK_DELETE = 7,
	MARK_MOVE = 8 /* an update that moved the row to another table */
} MarkKind;

/* One command's mark on any of 64 neighbouring rows. */
typedef struct Mark
{
	Origin origin;
	uint64 rows;
	uint8 word; /* which 64 of the range */
	uint8 kind;

	/* For an update, the successor of the first row. Those of the others follow it in order. */
	uint16 successor_high;
	uint32 successor_low;
} Mark;

typedef struct MarkLeafHeader
{
	uint32 count;
	uint16 buckets_in_use; /* a bit for each whose overflow pages may hold marks */
	uint16 has_dead;
	uint64 changes;				  /* counts them */
	FullTransactionId idle_stamp; /* since when nothing stored has needed the leaf, if valid */
} MarkLeafHeader;

typedef struct MarkLeaf
{
	MarkLeafHeader header;
	BlockNumber overflow[MARK_BUCKETS];
	uint64 dead[RANGE_WORDS]; /* the rows that no snapshot sees any more */
	Mark marks[FLEXIBLE_ARRAY_MEMBER];
} MarkLeaf;

typedef struct MarkOverflow
{
	uint32 count;
	BlockNumber next;
	Mark marks[FLEXIBLE_ARRAY_MEMBER];
} MarkOverflow;

static inline bool
sp_mark_ends_row(const Mark *mark)
{
	return mark->kind >= MARK_UPDATE;
}

static inline bool
sp_mark_has_successor(const Mark *mark)
{
	return mark->kind == MARK_UPDATE || mark->kind == MARK_KEY_UPDATE;
}

static inline uint64
sp_row_bit(RowNumber row)
{
	return UINT64CONST(1) << (row % 64);
}

static inline int
sp_row_word(RowNumber row)
{
	return (int) (row % RANGE_ROWS / 64);
}

/* With a bit of zero, the number after the mark's last successor. */
static inline RowNumber
sp_mark_successor(const Mark *mark, uint64 bit)
{
	return ((RowNumber) mark->successor_high << 32 | mark->successor_low) +
		   __builtin_popcountll(mark->rows & (bit - 1));
}

static inline Mark
sp_make_mark(RowNumber row, MarkKind kind, Origin origin, RowNumber successor)
{
	return (Mark){origin, sp_row_bit(row), sp_row_word(row), kind, successor >> 32, successor};
}

#endif
