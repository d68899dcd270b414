/* VACUUM: seal, settle old transactions, and give back space. */
#ifndef SNOWPRUNE_STORAGE_VACUUM_H
#define SNOWPRUNE_STORAGE_VACUUM_H

#include "utils/rel.h"

typedef struct VacuumResult
{
	int64 sealed_partitions;
	int64 removed_partitions;
	int64 frozen_partitions;
	double live_rows;
	TransactionId frozen_xid; /* for relfrozenxid; invalid to leave that alone */
} VacuumResult;

extern VacuumResult sp_vacuum(Relation relation, TransactionId oldest_xmin, bool may_truncate);

#endif
