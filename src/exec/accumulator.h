/* The running state of count, sum, avg, min or max, fed by vectors, single values or zones. */
#ifndef SNOWPRUNE_EXEC_ACCUMULATOR_H
#define SNOWPRUNE_EXEC_ACCUMULATOR_H

#include "nodes/primnodes.h"

#include "encoding/zone.h"
#include "vector/vector.h"

typedef enum AccumulatorKind
{
	ACCUMULATE_UNSUPPORTED,
	ACCUMULATE_COUNT,
	ACCUMULATE_EXACT_SUM,
	ACCUMULATE_FLOAT_SUM,
	ACCUMULATE_MINIMUM,
	ACCUMULATE_MAXIMUM
} AccumulatorKind;

typedef struct Accumulator
{
	AccumulatorKind kind;
	bool is_average;
	Oid input_type;
	Oid result_type;
	Oid collation;
	int16 result_length;
	bool result_by_value;
	FmgrInfo choose; /* the server's function for the smaller or larger of two */
	MemoryContext memory;

	int64 count;
	int128 sums[MAX_DECIMAL_SCALE + 1]; /* by display scale; 2^40 rows cannot overflow one */
	uint32 scales_used;
	double float_sum;

	/* The extreme so far, or the sum of the numerics that have no key. */
	bool has_value;
	Datum value;
} Accumulator;

extern AccumulatorKind sp_accumulator_kind(const Aggref *aggregate, bool *is_average);
extern void sp_accumulator_init(Accumulator *accumulator, const Aggref *aggregate);
extern void sp_accumulator_reset(Accumulator *accumulator);

/* These leave garbage in the current memory context. */
extern void sp_accumulate_value(Accumulator *accumulator, Datum value);
extern void sp_accumulate_vector(Accumulator *accumulator, Vector *vector,
								 const RowMask *selection);
extern bool sp_accumulator_can_take_zone(const Accumulator *accumulator, const Zone *zone);
extern void sp_accumulate_zone(Accumulator *accumulator, const Zone *zone);
extern Datum sp_accumulator_result(const Accumulator *accumulator, bool *is_null);

#endif
