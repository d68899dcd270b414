/* The tree that leads from a range of row numbers to its leaf of marks. */
#ifndef SNOWPRUNE_STORAGE_MARK_MAP_H
#define SNOWPRUNE_STORAGE_MARK_MAP_H

#include "storage/bufmgr.h"

#include "storage/mark_format.h"
#include "storage/metapage.h"

/* A locked leaf. */
typedef struct MarkRange
{
	Relation relation;
	uint64 number;
	Buffer buffer;
	const MarkLeaf *leaf;
} MarkRange;

typedef struct MarkPlace
{
	uint64 range; /* for a leaf */
	BlockNumber block;
	bool is_leaf;
} MarkPlace;

extern MarkRoot sp_mark_root(Relation relation);
extern bool sp_range_open(MarkRange *range, Relation relation, MarkRoot root, uint64 number,
						  int mode);
extern void sp_range_open_for_writing(MarkRange *range, Relation relation, uint64 number);
extern void sp_range_close(MarkRange *range);
extern void sp_range_add_overflow(Relation relation, uint64 number, int bucket);
extern List *sp_range_overflow_blocks(const MarkRange *range);
extern void sp_range_drop_if_idle(Relation relation, uint64 number);
extern MarkPlace *sp_mark_places(Relation relation, MarkRoot root, Size *count);

#endif
