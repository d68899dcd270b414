/* ANALYZE samples physical blocks, so each block stands for an equal share of the stored rows. */
#include "compat.h"

#include "access/xact.h"
#if PG_VERSION_NUM >= 170000
#include "storage/read_stream.h"
#endif

#include "storage/fetch.h"
#include "storage/vacuum.h"
#include "tableam/callbacks.h"
#include "tableam/slot.h"

static bool
choose_block(ScanDescriptor *descriptor, BlockNumber block)
{
	uint128 row_count = sp_metapage_row_count(sp_scan_directory(descriptor->scan)->meta);

	if (descriptor->block_count == 0)
		descriptor->block_count = RelationGetNumberOfBlocks(descriptor->base.rs_rd);
	descriptor->next_row = (uint64) (row_count * block / descriptor->block_count);
	descriptor->end_row = (uint64) (row_count * (block + 1) / descriptor->block_count);
	return true;
}

#if PG_VERSION_NUM >= 170000
static bool
next_block(TableScanDesc base, ReadStream *stream)
{
	BufferAccessStrategy strategy;
	BlockNumber block = read_stream_next_block(stream, &strategy);

	return block != InvalidBlockNumber && choose_block((ScanDescriptor *) base, block);
}
#else
static bool
next_block(TableScanDesc base, BlockNumber block, BufferAccessStrategy strategy)
{
	return choose_block((ScanDescriptor *) base, block);
}
#endif

static bool
holds_next_row(DirectoryCursor *cursor, const DirectoryEntry *entry, void *argument)
{
	ScanDescriptor *descriptor = argument;

	if (descriptor->partition_end + entry->row_count > descriptor->next_row)
		return true;
	descriptor->partition_end += entry->row_count;
	return false;
}

/*
 * For a row that the scan does not show. One on its way in or out is counted by its own
 * transaction; and one that VACUUM has already settled would only call it again for nothing.
 */
static bool
awaits_vacuum(TableScan *scan, int position)
{
	TransactionId inserter = sp_reader_origin(&scan->reader, position).xid;
	RowNumber row = sp_reader_row_number(&scan->reader, position);
	const Mark *ending =
		sp_marks_ending(sp_row_marks(scan->layout.relation, scan->meta->marks, row));

	if (ending != NULL)
		return sp_transaction_outcome(ending->origin.xid) == OUTCOME_COMMITTED ||
			   TransactionIdIsCurrentTransactionId(ending->origin.xid);
	return TransactionIdIsValid(inserter) && sp_transaction_outcome(inserter) == OUTCOME_ABORTED;
}

static bool
next_tuple(TableScanDesc base, TransactionId oldest_xmin, double *live_rows, double *dead_rows,
		   TupleTableSlot *slot)
{
	ScanDescriptor *descriptor = (ScanDescriptor *) base;
	TableScan *scan = descriptor->scan;

	while (descriptor->next_row < descriptor->end_row)
	{
		if (descriptor->next_row >= descriptor->partition_end)
		{
			const DirectoryEntry *entry = sp_cursor_next(&scan->cursor, holds_next_row, descriptor);

			if (entry == NULL)
				break;
			sp_scan_open_partition(scan, entry);
			scan->vector_number = -1;
			descriptor->partition_end += entry->row_count;
		}

		int position =
			scan->reader.row_count - (int) (descriptor->partition_end - descriptor->next_row++);

		descriptor->sampled_rows++;
		if (!sp_sees_entry(&scan->reader.entry, scan->snapshot))
			continue;
		if (scan->vector_number != position / VECTOR_ROWS)
			sp_scan_load_batch(scan, position / VECTOR_ROWS);
		if (sp_bit_test(scan->batch.selection.words, position % VECTOR_ROWS))
		{
			sp_slot_store(slot, &scan->reader, position);
			*live_rows += 1;
			descriptor->sampled_live_rows++;
			return true;
		}

		*dead_rows += awaits_vacuum(scan, position);
	}
	ExecClearTuple(slot);
	return false;
}

/* Let the planner know what share of the stored rows is live. */
void
sp_finish_analyzing(const ScanDescriptor *descriptor)
{
	if (descriptor->sampled_rows == 0)
		return;

	uint64 stored = sp_metapage_row_count(descriptor->scan->meta);

	sp_note_live_rows(
		descriptor->base.rs_rd, stored,
		(uint64) ((uint128) stored * descriptor->sampled_live_rows / descriptor->sampled_rows));
}

void
sp_add_analyze_callbacks(TableAmRoutine *routine)
{
	routine->scan_analyze_next_block = next_block;
	routine->scan_analyze_next_tuple = next_tuple;
}
