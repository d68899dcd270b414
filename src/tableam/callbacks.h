/* The access method. Each file fills in its own callbacks. */
#ifndef SNOWPRUNE_TABLEAM_CALLBACKS_H
#define SNOWPRUNE_TABLEAM_CALLBACKS_H

#include "access/tableam.h"

#include "storage/scan.h"

typedef struct ScanDescriptor
{
	TableScanDescData base;
	TableScan *scan;

	/* For ANALYZE, counted in stored rows: the block's share, and the open partition's end. */
	BlockNumber block_count;
	uint64 next_row;
	uint64 end_row;
	uint64 partition_end;
} ScanDescriptor;

extern void sp_add_scan_callbacks(TableAmRoutine *routine);
extern void sp_add_analyze_callbacks(TableAmRoutine *routine);
extern void sp_add_fetch_callbacks(TableAmRoutine *routine);
extern void sp_add_write_callbacks(TableAmRoutine *routine);
extern void sp_add_file_callbacks(TableAmRoutine *routine);
extern void sp_add_unsupported_callbacks(TableAmRoutine *routine);

#endif
