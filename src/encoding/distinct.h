/* Numbering the distinct values of a chunk. */
#ifndef SNOWPRUNE_ENCODING_DISTINCT_H
#define SNOWPRUNE_ENCODING_DISTINCT_H

#include "encoding/column_buffer.h"

typedef struct Distinct
{
	int count;
	int64 *entries; /* keys or Datums, in order of first appearance */
	int64 *codes;	/* each row's entry */
} Distinct;

extern int sp_count_distinct_keys(const int64 *keys, int count, int64 low, int64 high);
extern Distinct sp_distinct_keys(const int64 *keys, int count);
extern Distinct sp_distinct_values(const ColumnBuffer *column, int count);

#endif
