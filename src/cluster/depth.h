/* How much the key ranges of partitions overlap, by Snowflake's measures. */
#ifndef SNOWPRUNE_CLUSTER_DEPTH_H
#define SNOWPRUNE_CLUSTER_DEPTH_H

#include "cluster/partition_ranges.h"

typedef struct Clustering
{
	int partition_count;
	int constant_count;
	int64 overlap_total;
	int *depths; /* of each partition */
} Clustering;

extern Clustering sp_measure_clustering(const ClusterKey *key, const List *ranges);

#endif
