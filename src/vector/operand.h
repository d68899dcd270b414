/*
 * An operand is the part of a condition that is the same for every row: a constant, a parameter
 * or a stable expression.
 *
 * On a heap table it would not be evaluated until a row reached it, and so might never raise its
 * error. An operand that cannot be evaluated safely ahead of the rows therefore stays pending.
 */
#ifndef SNOWPRUNE_VECTOR_OPERAND_H
#define SNOWPRUNE_VECTOR_OPERAND_H

#include "nodes/execnodes.h"

typedef struct Operand
{
	Expr *expression;
	ExprState *state;
	List *executor_parameters; /* their ids */
	bool has_client_parameters;
	bool can_fail;

	bool failed;
	bool ready;
	Datum value;
	bool is_null;
} Operand;

/* How sure the caller is that evaluating the operand raises no error that heap would not. */
typedef enum Binding
{
	BIND_BEFORE_START, /* not at all, and the executor's parameters are not set yet */
	BIND_AHEAD,		   /* not at all */
	BIND_REACHED	   /* a row reaches the operand, or another process has evaluated it */
} Binding;

extern bool sp_is_operand(Node *expression);
extern void sp_operand_init(Operand *operand, Expr *expression);
extern bool sp_operand_bind(Operand *operand, PlanState *owner, Binding binding);

#endif
