/* A column compared with one value or a list, prepared for both the pruner and the kernels. */
#ifndef SNOWPRUNE_VECTOR_COMPARISON_H
#define SNOWPRUNE_VECTOR_COMPARISON_H

#include "access/stratnum.h"
#include "nodes/pg_list.h"

#include "vector/vector.h"

/* With more ranges than this, a search for each row beats a pass for each range. */
#define MAX_RANGE_PASSES 24

typedef struct KeyRange
{
	int64 low;
	int64 high;
} KeyRange;

/* The keys of one space that satisfy the strategy: sorted, inclusive and not touching. */
typedef struct KeyRanges
{
	KeySpace space;
	const uint64 *bitmap; /* of the keys from the first range on, if there are many and close */
	int count;
	KeyRange ranges[FLEXIBLE_ARRAY_MEMBER];
} KeyRanges;

/* What a test gave for each entry of the dictionary that it last met. */
typedef enum MemoResult
{
	MEMO_UNKNOWN = 0,
	MEMO_FALSE,
	MEMO_TRUE
} MemoResult;

typedef struct Memo
{
	uint64 serial;
	int capacity;
	uint8 *results;
} Memo;

typedef struct Comparison
{
	const ColumnType *type;
	StrategyNumber strategy;
	bool negated; /* <> and NOT IN, with the equality strategy */
	bool is_list;
	Oid left_type; /* the operator's inputs, with the column on the left */
	Oid right_type;
	Oid collation;
	FmgrInfo cast; /* applied to the column, if fn_oid is valid; preserves order and cannot fail */
	FmgrInfo compare;
	bool by_bytes;	  /* comparing the bytes gives the answer */
	bool by_ordering; /* the operator follows the column's own ordering */

	/* Set by sp_comparison_bind, and kept in memory. */
	MemoryContext memory;
	bool never;	 /* a NULL makes it untrue for every row */
	bool always; /* NOT IN an empty list, which even NULL satisfies */
	int count;
	Datum *constants; /* sorted, unless only the bytes matter */
	Bytes *strings;	  /* sorted; if by_bytes */
	int64 margin;	  /* keys this close to a range's end may be out of order */
	List *key_ranges;
	Memo memo;
} Comparison;

extern StrategyNumber sp_operator_strategy(Oid *operator_id, Oid family, bool *negated);
extern Comparison *sp_comparison_create(const ColumnType *type, Oid cast, Oid operator_id,
										Oid collation);
extern void sp_comparison_bind(Comparison *comparison, Datum operand, bool is_null);
extern bool sp_comparison_holds(Comparison *comparison, Datum value);
extern int sp_comparison_order(Comparison *comparison, Datum value, int constant);
extern const KeyRanges *sp_comparison_key_ranges(Comparison *comparison, KeySpace space);
extern uint8 *sp_memo_results(Memo *memo, const Dictionary *dictionary, MemoryContext memory);

/* The first range that ends at or after key, or the count. */
static inline int
sp_key_ranges_seek(const KeyRanges *ranges, int64 key)
{
	int first = 0;

	/* This form compiles without a branch that depends on the key. */
	for (int count = ranges->count; count > 1; count -= count / 2)
		first += ranges->ranges[first + count / 2 - 1].high < key ? count / 2 : 0;
	return first + (ranges->count > 0 && ranges->ranges[first].high < key);
}

/* Whether a value that sorts so against the constant satisfies the strategy. */
static inline bool
sp_strategy_holds(StrategyNumber strategy, int order)
{
	if (order < 0)
		return strategy <= BTLessEqualStrategyNumber;
	if (order > 0)
		return strategy >= BTGreaterEqualStrategyNumber;
	return strategy != BTLessStrategyNumber && strategy != BTGreaterStrategyNumber;
}

#endif
