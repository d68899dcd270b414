/*
 * A condition, compiled for the pruner and the kernels.
 *
 * Every node asks only whether its expression is true. NOT is pushed down to the comparisons
 * while compiling, so NULL needs no third value.
 */
#ifndef SNOWPRUNE_VECTOR_PREDICATE_H
#define SNOWPRUNE_VECTOR_PREDICATE_H

#include "nodes/pathnodes.h"

#include "vector/arithmetic.h"
#include "vector/comparison.h"
#include "vector/operand.h"

typedef enum PredicateKind
{
	PREDICATE_AND,
	PREDICATE_OR,
	PREDICATE_NOT_TRUE,
	PREDICATE_IS_NULL,
	PREDICATE_COMPARISON,
	PREDICATE_SIGN,	   /* a comparison of two calculations, by the sign of their difference */
	PREDICATE_OPERAND, /* the same for every row */
	PREDICATE_OPAQUE   /* only the server's evaluator can tell */
} PredicateKind;

typedef struct Predicate
{
	PredicateKind kind;
	List *children;
	int column; /* counted from zero */
	const ColumnType *type;
	Comparison *comparison;
	Operand operand;

	Arithmetic *difference;
	StrategyNumber strategy;
	bool negated;

	/* The kernels can decide it: nothing in it is opaque or pending. */
	bool runnable;
} Predicate;

extern Predicate *sp_predicate_compile(Expr *condition, Index varno, TupleDesc descriptor);
extern void sp_predicate_bind(Predicate *predicate, PlanState *owner, Binding binding);
extern void sp_predicate_estimate_operands(Predicate *predicate, PlannerInfo *root);
extern void sp_predicate_unbind(Predicate *predicate);
extern bool sp_predicate_has(const Predicate *predicate, bool (*test)(const Predicate *));
extern bool sp_predicate_is_opaque(const Predicate *predicate);
extern bool sp_predicate_is_pending(const Predicate *predicate);

extern bool sp_predicate_select(Predicate *predicate, Batch *batch, RowMask *rows);

#endif
