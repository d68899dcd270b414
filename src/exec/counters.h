/* What a scan did, added up over the leader and its workers. */
#ifndef SNOWPRUNE_EXEC_COUNTERS_H
#define SNOWPRUNE_EXEC_COUNTERS_H

#include "nodes/execnodes.h"

typedef enum Counter
{
	COUNTER_PASSES,
	COUNTER_FINISHED_PASSES,
	COUNTER_ASSIGNED,
	COUNTER_SCANNED,
	COUNTER_FROM_METADATA,
	COUNTER_BYTES,
	COUNTER_REMOVED_ROWS,
	COUNTER_COUNT
} Counter;

typedef struct ScanCounters
{
	uint64 values[COUNTER_COUNT];
	struct WorkerCounters *from_workers; /* in the leader, if there may be workers */
} ScanCounters;

extern uint32 sp_counters_expect_workers(ScanCounters *counters, EState *estate, Index varno);
extern void sp_counters_send(const ScanCounters *counters, uint32 address, Index varno);
extern uint64 sp_counter_total(const ScanCounters *counters, Counter counter);

#endif
