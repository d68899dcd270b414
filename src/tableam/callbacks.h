/* The access method. Each file fills in its own callbacks. */
#ifndef SNOWPRUNE_TABLEAM_CALLBACKS_H
#define SNOWPRUNE_TABLEAM_CALLBACKS_H

#include "access/tableam.h"

#include "storage/locator.h"
#include "storage/scan.h"
#include "storage/write_buffer.h"

typedef struct ScanDescriptor
{
	TableScanDescData base;
	TableScan *scan;

	/* For scans that go by blocks. */
	BlockNumber block_count;
	BlockNumber block;
	RowLocator *locator;
	int offset_count;
	int next_offset;
	OffsetNumber offsets[MaxHeapTuplesPerPage];

	/* For a TID range. */
	RowNumber first_row;
	bool has_row;
	int64 row;

	/* For ANALYZE, counted in stored rows: the block's share, and the open partition's end. */
	uint64 sampled_rows;
	uint64 sampled_live_rows;
	uint64 next_row;
	uint64 end_row; /* also ends a TID range */
	uint64 partition_end;
} ScanDescriptor;

extern void sp_add_scan_callbacks(TableAmRoutine *routine);
extern void sp_add_analyze_callbacks(TableAmRoutine *routine);
extern void sp_add_fetch_callbacks(TableAmRoutine *routine);
extern void sp_add_write_callbacks(TableAmRoutine *routine);
extern void sp_add_file_callbacks(TableAmRoutine *routine);
extern void sp_add_block_scan_callbacks(TableAmRoutine *routine);
extern void sp_add_change_callbacks(TableAmRoutine *routine);
extern void sp_add_index_build_callbacks(TableAmRoutine *routine);
extern void sp_add_vacuum_callbacks(TableAmRoutine *routine);
extern void sp_add_copy_callbacks(TableAmRoutine *routine);

extern void sp_finish_analyzing(const ScanDescriptor *descriptor);
extern void sp_add_row(WriteBuffer *buffer, Relation relation, TupleTableSlot *slot, Origin origin);

#endif
