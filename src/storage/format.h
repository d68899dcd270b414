/* The structures that tie a table's file together. README.md, beside this, explains them. */
#ifndef SNOWPRUNE_STORAGE_FORMAT_H
#define SNOWPRUNE_STORAGE_FORMAT_H

#include "access/htup_details.h"
#include "access/transam.h"
#include "storage/bufpage.h"

#define FORMAT_MAGIC 0x534E5052
#define FORMAT_VERSION 1

#define METAPAGE_BLOCK 0
#define RESERVATION_BLOCK 1
#define FIXED_BLOCKS 2

/* Pages have the standard header, no line pointers and no special space. */
#define PAGE_PAYLOAD ((uint32) (BLCKSZ - SizeOfPageHeaderData))
#define PAGES_FOR_BYTES(size) (((size) + PAGE_PAYLOAD - 1) / PAGE_PAYLOAD)

/* A row keeps its number, and so its TID, wherever it is stored. */
typedef uint64 RowNumber;

#define ROW_NUMBER_BITS 40
#define ROW_NUMBER_LIMIT \
	Min(UINT64CONST(1) << ROW_NUMBER_BITS, (uint64) MaxBlockNumber * MaxHeapTuplesPerPage)

static inline void
sp_row_to_tid(RowNumber row, ItemPointer tid)
{
	ItemPointerSet(tid, row / MaxHeapTuplesPerPage, row % MaxHeapTuplesPerPage + 1);
}

/* ROW_NUMBER_LIMIT, which no row has, for an offset that is never given out. */
static inline RowNumber
sp_row_from_tid(const ItemPointerData *tid)
{
	OffsetNumber offset = ItemPointerGetOffsetNumberNoCheck(tid);

	if (offset == InvalidOffsetNumber || offset > MaxHeapTuplesPerPage)
		return ROW_NUMBER_LIMIT;
	return (RowNumber) ItemPointerGetBlockNumberNoCheck(tid) * MaxHeapTuplesPerPage + offset - 1;
}

/* For qsort and bsearch, on row numbers or structs that start with one. */
static inline int
sp_compare_row_numbers(const void *left, const void *right)
{
	return (*(const RowNumber *) left > *(const RowNumber *) right) -
		   (*(const RowNumber *) left < *(const RowNumber *) right);
}

/* Consecutive pages. */
typedef struct Extent
{
	BlockNumber start;
	uint32 count;
} Extent;

/*
 * A command. FrozenTransactionId stands for one that all can see, and an invalid id for none. On its
 * way into a partition, a frozen row has the xmin that it shows in place of the command.
 */
typedef struct Origin
{
	TransactionId xid;
	CommandId command;
} Origin;

#define GROUP_SIZE 16
#define DIRECTORY_LEVELS 7

/* Of a group, these say that some member is so. */
#define ENTRY_STAGING 0x01	   /* a run of staged rows */
#define ENTRY_ROW_ORIGINS 0x02 /* its rows have origins of their own, in its side data */
#define ENTRY_UNFROZEN 0x04	   /* it names a transaction that VACUUM has yet to settle */
#define ENTRY_SMALL 0x10	   /* VACUUM may merge it with a neighbour that is so too */
#define ENTRY_RETIRED 0x20	   /* snapshots that see the removing command do not see it */
#define ENTRY_SHADOW 0x40	   /* only snapshots that see the creating command, a rewrite, see it */
#define ENTRY_XMIN_COLUMN 0x80 /* it stores the xmin that each row shows, frozen or not */
/* Of a group only: every member is a whole partition of one transaction, or is frozen. */
#define ENTRY_UNIFORM 0x08

/* A partition or a staging run at level zero; above it, a group of entries of the level below. */
typedef struct DirectoryEntry
{
	Extent data;
	union
	{
		Extent side;		 /* what changes after sealing, or is attached later */
		uint64 staged_bytes; /* the length of a staging run */
	};
	RowNumber first_row; /* bounds; other entries may hold rows between them */
	RowNumber last_row;
	uint64 row_count;
	Origin created; /* of a uniform group: the last command */
	Origin removed; /* the rewrite that retired it */
	union
	{
		uint32 id;
		uint32 partition_count;
	};
	uint16 column_count; /* later columns were added after its rows */
	uint8 level;
	uint8 flags;
} DirectoryEntry;

/* Pages that nothing points to, but that a snapshot older than the stamp may still read. */
typedef struct FreeExtent
{
	Extent extent;
	FullTransactionId stamp; /* invalid for the metapage's free_stamp */
} FreeExtent;

#define INLINE_FREE_EXTENTS 32

typedef struct MarkRoot
{
	BlockNumber block;
	uint32 height; /* zero while the table has no marks */
} MarkRoot;

/* A copy of the metapage is one version of the whole table. All zeros is an empty table. */
typedef struct Metapage
{
	uint32 magic;
	uint32 format_version;
	uint64 directory_version; /* rises whenever root changes */
	FullTransactionId highest_writer;
	BlockNumber block_count; /* later pages of the file hold nothing */
	uint32 last_partition_id;

	MarkRoot marks;
	BlockNumber reservation_overflow; /* zero if there is none */
	uint32 superseded_rows; /* about how many of the open run's rows updates have replaced */

	FullTransactionId newest_rewrite;
	uint64 hidden_rows;	   /* about how many stored rows are deleted or retired */
	uint64 unindexed_rows; /* how many vanished rows the indexes were last cleared of */

	/* Only snapshots older than the stamp can still meet transactions before this one. */
	TransactionId settled_xid;
	uint32 root_count;
	FullTransactionId settled_stamp;

	FullTransactionId free_stamp;
	Extent free_spill; /* holds the free list when that does not fit here */
	uint32 free_count;
	uint32 needs_scrubbing; /* free pages may hold values that compaction removed */

	/* The small last partition that VACUUM left, which the next staging run is to fill up. */
	uint32 unfinished_id;
	uint32 reserved[15];

	DirectoryEntry staging; /* the run that takes new rows, if it has any */
	FreeExtent free[INLINE_FREE_EXTENTS];

	/* In order of arrival, so levels never rise along it. */
	DirectoryEntry root[GROUP_SIZE * DIRECTORY_LEVELS];
} Metapage;

StaticAssertDecl(sizeof(Metapage) <= PAGE_PAYLOAD, "snowprune needs pages of at least 8 kB");

static inline bool
sp_entry_is_staging(const DirectoryEntry *entry)
{
	return entry->level == 0 && (entry->flags & ENTRY_STAGING) != 0;
}

static inline bool
sp_entry_has_one_origin(const DirectoryEntry *entry)
{
	if (entry->level > 0)
		return (entry->flags & ENTRY_UNIFORM) != 0;
	return (entry->flags & (ENTRY_STAGING | ENTRY_ROW_ORIGINS | ENTRY_RETIRED | ENTRY_SHADOW)) == 0;
}

/* Whether sealing may add staged rows with this many columns to a partition's. */
static inline bool
sp_entry_can_grow(const DirectoryEntry *entry, int column_count)
{
	return (entry->flags & (ENTRY_SMALL | ENTRY_STAGING | ENTRY_SHADOW | ENTRY_RETIRED)) ==
			   ENTRY_SMALL &&
		   entry->column_count == column_count;
}

static inline bool
sp_entry_has_consecutive_rows(const DirectoryEntry *entry)
{
	return !sp_entry_is_staging(entry) &&
		   entry->last_row - entry->first_row + 1 == entry->row_count;
}

static inline uint32
sp_entry_partition_count(const DirectoryEntry *entry)
{
	return entry->level == 0 ? 1 : entry->partition_count;
}

#endif
