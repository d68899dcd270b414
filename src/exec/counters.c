/*
 * Bringing workers' counters to the leader. The server gives shared memory only to nodes that
 * split their work, but any scan may run in a worker, so a query has a segment of its own.
 */
#include "compat.h"

#include "storage/dsm.h"

#include "exec/counters.h"

/* The segment has one for each entry of the range table. */
typedef struct WorkerCounters
{
	pg_atomic_uint64 values[COUNTER_COUNT];
} WorkerCounters;

typedef struct QuerySegment
{
	EState *estate;
	dsm_segment *segment;
	MemoryContextCallback at_query_end;
} QuerySegment;

/* That of the query that began last; a query's scans all begin together. */
static QuerySegment *latest = NULL;

static void
detach(void *argument)
{
	QuerySegment *query = argument;

	if (latest == query)
		latest = NULL;
	dsm_detach(query->segment);
}

static QuerySegment *
create_segment(EState *estate)
{
	QuerySegment *query = MemoryContextAlloc(estate->es_query_cxt, sizeof(QuerySegment));
	Size count = estate->es_range_table_size + 1;
	dsm_segment *segment = dsm_create(count * sizeof(WorkerCounters), 0);
	WorkerCounters *counters = dsm_segment_address(segment);

	for (Size varno = 0; varno < count; varno++)
		for (int counter = 0; counter < COUNTER_COUNT; counter++)
			pg_atomic_init_u64(&counters[varno].values[counter], 0);
	*query = (QuerySegment){estate, segment, {.func = detach, .arg = query}};
	dsm_pin_mapping(segment);
	MemoryContextRegisterResetCallback(estate->es_query_cxt, &query->at_query_end);
	return query;
}

/* Returns the address that workers must send to, which is never zero. */
uint32
sp_counters_expect_workers(ScanCounters *counters, EState *estate, Index varno)
{
	if (latest == NULL || latest->estate != estate)
		latest = create_segment(estate);
	counters->from_workers = (WorkerCounters *) dsm_segment_address(latest->segment) + varno;
	return dsm_segment_handle(latest->segment);
}

void
sp_counters_send(const ScanCounters *counters, uint32 address, Index varno)
{
	dsm_segment *segment = dsm_attach(address);

	/* The leader has failed, and wants none. */
	if (segment == NULL)
		return;

	WorkerCounters *totals = (WorkerCounters *) dsm_segment_address(segment) + varno;

	for (int counter = 0; counter < COUNTER_COUNT; counter++)
		pg_atomic_fetch_add_u64(&totals->values[counter], (int64) counters->values[counter]);
	dsm_detach(segment);
}

uint64
sp_counter_total(const ScanCounters *counters, Counter counter)
{
	WorkerCounters *workers = counters->from_workers;

	return counters->values[counter] +
		   (workers != NULL ? pg_atomic_read_u64(&workers->values[counter]) : 0);
}
