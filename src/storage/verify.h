/* Checking that a table's stored structures agree with each other. */
#ifndef SNOWPRUNE_STORAGE_VERIFY_H
#define SNOWPRUNE_STORAGE_VERIFY_H

#include "storage/reader.h"

typedef struct Problem
{
	uint32 partition_id; /* zero if it concerns no one partition */
	const char *description;
} Problem;

extern List *sp_verify_table(Relation relation);
extern void sp_verify_column(PartitionReader *reader, int column);
extern bool sp_zone_covers(const Zone *zone, const Zone *part, const ColumnType *type);

#endif
