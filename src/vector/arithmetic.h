/* Sums, differences and products of integers and decimals, computed on vectors. */
#ifndef SNOWPRUNE_VECTOR_ARITHMETIC_H
#define SNOWPRUNE_VECTOR_ARITHMETIC_H

#include "nodes/primnodes.h"

#include "vector/vector.h"

typedef struct Arithmetic Arithmetic;

extern Arithmetic *sp_arithmetic_compile(Expr *expression);
extern Vector *sp_arithmetic_run(Arithmetic *node, Batch *batch);

#endif
