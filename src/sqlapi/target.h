/* The table that a function was called on, and who may do what with it. */
#ifndef SNOWPRUNE_SQLAPI_TARGET_H
#define SNOWPRUNE_SQLAPI_TARGET_H

#include "compat.h"

#include "funcapi.h"

typedef enum Access
{
	ACCESS_SIZES,  /* open to all, like pg_relation_size */
	ACCESS_VALUES, /* the caller must go on to check each column */
	ACCESS_CHANGE
} Access;

typedef struct Target
{
	Relation named;
	List *leaves; /* Relations: the table itself, or the snowprune leaves of a partitioned one */
} Target;

extern Target sp_target_open(Oid table, Access access, LOCKMODE mode);
extern void sp_target_close(Target *target, LOCKMODE mode_to_release);
extern bool sp_may_read_column(const Target *target, AttrNumber attribute);
extern void sp_require_columns(const Target *target, Node *expression);
extern void sp_return_row(FunctionCallInfo call, const NullableDatum *columns);

static inline NullableDatum
sp_cell(Datum value)
{
	return (NullableDatum){value, false};
}

#define NULL_CELL ((NullableDatum){0, true})

#endif
