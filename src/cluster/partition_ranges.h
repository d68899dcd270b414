/* The lowest and highest key of each partition. */
#ifndef SNOWPRUNE_CLUSTER_PARTITION_RANGES_H
#define SNOWPRUNE_CLUSTER_PARTITION_RANGES_H

#include "cluster/key.h"

/* Rows whose whole key is NULL count only where there is no other. */
typedef struct PartitionRange
{
	NullableDatum *lowest;
	NullableDatum *highest;
} PartitionRange;

extern List *sp_partition_ranges(Relation leaf, Relation named, const ClusterKey *key,
								 Expr *predicate);

#endif
