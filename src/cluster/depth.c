/*
 * Two ranges overlap when each starts strictly before the other ends, so neither touching ends nor
 * equal constants do. A partition's depth is the size of the largest set of ranges that includes
 * it and all overlap each other.
 *
 * The distinct endpoints and the gaps between them form a row of cells: endpoint n is cell 2n. A
 * constant lies on one cell, and any other range covers the cells strictly inside it.
 */
#include "compat.h"

#include "cluster/depth.h"

typedef struct Endpoint
{
	const NullableDatum *values;
	int *cell;
} Endpoint;

static int
compare_endpoints(const void *left, const void *right, void *key)
{
	return sp_compare_keys(key, ((const Endpoint *) left)->values,
						   ((const Endpoint *) right)->values);
}

/* Set the cell of each range's two ends; return the number of cells. */
static int
place_endpoints(const ClusterKey *key, const List *ranges, int *starts, int *ends)
{
	int count = 2 * list_length(ranges);
	Endpoint *endpoints = palloc(count * sizeof(Endpoint));
	Endpoint *next = endpoints;
	int cell = 0;

	for (int index = 0; index < list_length(ranges); index++)
	{
		const PartitionRange *range = list_nth(ranges, index);

		*next++ = (Endpoint){range->lowest, &starts[index]};
		*next++ = (Endpoint){range->highest, &ends[index]};
	}
	qsort_interruptible(endpoints, count, sizeof(Endpoint), compare_endpoints, (void *) key);
	for (int index = 0; index < count; index++)
	{
		if (index > 0 && sp_compare_keys(key, endpoints[index - 1].values, endpoints[index].values))
			cell += 2;
		*endpoints[index].cell = cell;
	}
	return cell + 1;
}

/* In this tree, node n holds the larger of nodes 2n and 2n + 1, and cells start at size. */
static int
tallest_between(const int *tree, int size, int first, int end)
{
	int tallest = 0;

	for (first += size, end += size; first < end; first /= 2, end /= 2)
	{
		if (first % 2 == 1)
			tallest = Max(tallest, tree[first]);
		if (end % 2 == 1)
			tallest = Max(tallest, tree[end - 1]);
		first += first % 2;
	}
	return tallest;
}

static void
accumulate(int *counts, int size)
{
	for (int cell = 1; cell < size; cell++)
		counts[cell] += counts[cell - 1];
}

/* Takes time n log n in the number of ranges. */
Clustering
sp_measure_clustering(const ClusterKey *key, const List *ranges)
{
	int count = list_length(ranges);
	Clustering result = {.partition_count = count, .depths = palloc(count * sizeof(int))};
	int *starts = palloc(count * sizeof(int));
	int *ends = palloc(count * sizeof(int));
	int size = place_endpoints(key, ranges, starts, ends);
	int *covering = palloc0((size + 1) * sizeof(int));
	int *started = palloc0(size * sizeof(int));
	int *ended = palloc0(size * sizeof(int));
	int *tree = palloc0(sizeof(int) * 2 * size);

	for (int index = 0; index < count; index++)
	{
		started[starts[index]]++;
		ended[ends[index]]++;
		if (starts[index] == ends[index])
			tree[size + starts[index]] = 1;
		else
		{
			covering[starts[index] + 1]++;
			covering[ends[index]]--;
		}
	}
	accumulate(covering, size);
	accumulate(started, size);
	accumulate(ended, size);
	for (int cell = 0; cell < size; cell++)
		tree[size + cell] += covering[cell];
	for (Size node = size - 1; node > 0; node--)
		tree[node] = Max(tree[2 * node], tree[2 * node + 1]);

	for (int index = 0; index < count; index++)
		if (starts[index] == ends[index])
		{
			result.constant_count++;
			result.overlap_total += covering[starts[index]];
			result.depths[index] = covering[starts[index]] + 1;
		}
		else
		{
			result.overlap_total += started[ends[index] - 1] - ended[starts[index]] - 1;
			result.depths[index] = tallest_between(tree, size, starts[index] + 1, ends[index]);
		}
	return result;
}
