/* Arithmetic on integers, decimals and double precision, computed on vectors. */
#ifndef SNOWPRUNE_VECTOR_ARITHMETIC_H
#define SNOWPRUNE_VECTOR_ARITHMETIC_H

#include "nodes/primnodes.h"

#include "vector/vector.h"

typedef struct Arithmetic Arithmetic;

extern Arithmetic *sp_arithmetic_compile(Expr *expression);
extern Arithmetic *sp_arithmetic_compile_difference(Expr *left, Expr *right);
extern Vector *sp_arithmetic_run(Arithmetic *node, Batch *batch);

#endif
