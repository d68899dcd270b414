/* Bitmap, sample and TID range scans, whose blocks are those of TIDs, not of the file. */
#include "compat.h"

#include "access/tsmapi.h"
#include "nodes/tidbitmap.h"
#include "storage/predicate.h"

#include "storage/fetch.h"
#include "storage/reservation.h"
#include "tableam/callbacks.h"
#include "tableam/slot.h"

static bool
fetch_row(ScanDescriptor *descriptor, RowNumber row, TupleTableSlot *slot)
{
	RowPlace place;

	if (descriptor->locator == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(descriptor->scan->memory);

		descriptor->locator = sp_locator_acquire(descriptor->base.rs_rd);
		MemoryContextSwitchTo(caller);
	}
	if (sp_fetch_row(descriptor->locator, row, descriptor->base.rs_snapshot, &place) != ROW_VISIBLE)
		return false;
	sp_slot_store_place(slot, descriptor->locator, &place);
	return true;
}

static bool
fetch(ScanDescriptor *descriptor, OffsetNumber offset, TupleTableSlot *slot)
{
	return fetch_row(descriptor, (RowNumber) descriptor->block * MaxHeapTuplesPerPage + offset - 1,
					 slot);
}

/* A lossy block stands for all of its row numbers. */
static void
enter_bitmap_block(ScanDescriptor *descriptor, TBMIterateResult *page)
{
#if PG_VERSION_NUM >= 180000
	int count =
		page->lossy ? -1 : tbm_extract_page_tuple(page, descriptor->offsets, MaxHeapTuplesPerPage);
#else
	int count = page->ntuples;

	memcpy(descriptor->offsets, page->offsets, Max(count, 0) * sizeof(OffsetNumber));
#endif
	descriptor->block = page->blockno;
	descriptor->offset_count = count < 0 ? MaxHeapTuplesPerPage : count;
	descriptor->next_offset = 0;
	for (int index = 0; count < 0 && index < MaxHeapTuplesPerPage; index++)
		descriptor->offsets[index] = index + FirstOffsetNumber;
}

static bool
next_in_bitmap_block(ScanDescriptor *descriptor, TupleTableSlot *slot)
{
	while (descriptor->next_offset < descriptor->offset_count)
		if (fetch(descriptor, descriptor->offsets[descriptor->next_offset++], slot))
		{
			pgstat_count_heap_fetch(descriptor->base.rs_rd);
			return true;
		}
	return false;
}

#if PG_VERSION_NUM >= 180000
static bool
bitmap_next_tuple(TableScanDesc base, TupleTableSlot *slot, bool *recheck, uint64 *lossy_pages,
				  uint64 *exact_pages)
{
	TBMIterateResult page;

	while (!next_in_bitmap_block((ScanDescriptor *) base, slot))
	{
		CHECK_FOR_INTERRUPTS();
		if (!tbm_iterate(&base->st.rs_tbmiterator, &page))
			return false;
		enter_bitmap_block((ScanDescriptor *) base, &page);
		*recheck = page.recheck;
		++*(page.lossy ? lossy_pages : exact_pages);
	}
	return true;
}
#else
static bool
bitmap_next_block(TableScanDesc base, TBMIterateResult *page)
{
	enter_bitmap_block((ScanDescriptor *) base, page);
	return true;
}

static bool
bitmap_next_tuple(TableScanDesc base, TBMIterateResult *page, TupleTableSlot *slot)
{
	return next_in_bitmap_block((ScanDescriptor *) base, slot);
}
#endif

static bool
sample_next_block(TableScanDesc base, SampleScanState *state)
{
	ScanDescriptor *descriptor = (ScanDescriptor *) base;

	if (descriptor->block_count == 0)
	{
		PredicateLockRelation(base->rs_rd, base->rs_snapshot);
		descriptor->block_count =
			(sp_next_row_number(base->rs_rd) + MaxHeapTuplesPerPage - 1) / MaxHeapTuplesPerPage;
	}
	if (descriptor->block_count == 0)
		return false;
	if (state->tsmroutine->NextSampleBlock != NULL)
		descriptor->block = state->tsmroutine->NextSampleBlock(state, descriptor->block_count);
	else
		descriptor->block++;
	return descriptor->block < descriptor->block_count;
}

static bool
sample_next_tuple(TableScanDesc base, SampleScanState *state, TupleTableSlot *slot)
{
	ScanDescriptor *descriptor = (ScanDescriptor *) base;
	OffsetNumber offset;

	CHECK_FOR_INTERRUPTS();
	while ((offset = state->tsmroutine->NextSampleTuple(
				state, descriptor->block, MaxHeapTuplesPerPage)) != InvalidOffsetNumber)
		if (fetch(descriptor, offset, slot))
		{
			pgstat_count_heap_getnext(base->rs_rd);
			return true;
		}
	ExecClearTuple(slot);
	return false;
}

/* How many row numbers lie at or before a TID, with its offset adjusted. */
static RowNumber
rows_through(const ItemPointerData *tid, int adjustment)
{
	int offset = ItemPointerGetOffsetNumberNoCheck(tid) + adjustment;

	return (RowNumber) ItemPointerGetBlockNumberNoCheck(tid) * MaxHeapTuplesPerPage +
		   Min(Max(offset, 0), MaxHeapTuplesPerPage);
}

static void
set_tid_range(TableScanDesc base, ItemPointer first, ItemPointer last)
{
	ScanDescriptor *descriptor = (ScanDescriptor *) base;

	PredicateLockRelation(base->rs_rd, base->rs_snapshot);
	descriptor->first_row = rows_through(first, -1);
	descriptor->end_row = Min(rows_through(last, 0), sp_next_row_number(base->rs_rd));
	descriptor->has_row = false;
}

static bool
next_in_tid_range(TableScanDesc base, ScanDirection direction, TupleTableSlot *slot)
{
	ScanDescriptor *descriptor = (ScanDescriptor *) base;
	int64 first = (int64) descriptor->first_row;
	int64 end = (int64) descriptor->end_row;

	if (!descriptor->has_row)
		descriptor->row = ScanDirectionIsBackward(direction) ? end : first - 1;
	descriptor->has_row = true;
	for (;;)
	{
		CHECK_FOR_INTERRUPTS();
		descriptor->row = ScanDirectionIsBackward(direction) ? Max(descriptor->row - 1, first - 1)
															 : Min(descriptor->row + 1, end);
		if (descriptor->row < first || descriptor->row >= end)
			return false;
		if (fetch_row(descriptor, descriptor->row, slot))
		{
			pgstat_count_heap_getnext(base->rs_rd);
			return true;
		}
	}
}

void
sp_add_block_scan_callbacks(TableAmRoutine *routine)
{
#if PG_VERSION_NUM < 180000
	routine->scan_bitmap_next_block = bitmap_next_block;
#endif
	routine->scan_bitmap_next_tuple = bitmap_next_tuple;
	routine->scan_set_tidrange = set_tid_range;
	routine->scan_getnextslot_tidrange = next_in_tid_range;
	routine->scan_sample_next_block = sample_next_block;
	routine->scan_sample_next_tuple = sample_next_tuple;
}
