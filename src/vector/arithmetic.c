/*
 * Arithmetic on vectors.
 *
 * The kernels for keys check nothing. Instead the bounds of each input give bounds for the result, and a
 * batch that might overflow is declined, so that the server's evaluator gives the answer or the
 * error.
 */
#include "compat.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "vector/arithmetic.h"
#include "vector/kernels.h"

struct Arithmetic
{
	Operation operation;
	int column;
	Arithmetic *left;
	Arithmetic *right;
	ColumnType type;
	Vector result;
};

static const struct
{
	Oid function;
	Operation operation;
} functions[] = {
	{F_INT2PL, OPERATION_ADD},			 {F_INT4PL, OPERATION_ADD},
	{F_INT8PL, OPERATION_ADD},			 {F_INT24PL, OPERATION_ADD},
	{F_INT28PL, OPERATION_ADD},			 {F_INT42PL, OPERATION_ADD},
	{F_INT48PL, OPERATION_ADD},			 {F_INT82PL, OPERATION_ADD},
	{F_INT84PL, OPERATION_ADD},			 {F_NUMERIC_ADD, OPERATION_ADD},
	{F_INT2MI, OPERATION_SUBTRACT},		 {F_INT4MI, OPERATION_SUBTRACT},
	{F_INT8MI, OPERATION_SUBTRACT},		 {F_INT24MI, OPERATION_SUBTRACT},
	{F_INT28MI, OPERATION_SUBTRACT},	 {F_INT42MI, OPERATION_SUBTRACT},
	{F_INT48MI, OPERATION_SUBTRACT},	 {F_INT82MI, OPERATION_SUBTRACT},
	{F_INT84MI, OPERATION_SUBTRACT},	 {F_NUMERIC_SUB, OPERATION_SUBTRACT},
	{F_INT2MUL, OPERATION_MULTIPLY},	 {F_INT4MUL, OPERATION_MULTIPLY},
	{F_INT8MUL, OPERATION_MULTIPLY},	 {F_INT24MUL, OPERATION_MULTIPLY},
	{F_INT28MUL, OPERATION_MULTIPLY},	 {F_INT42MUL, OPERATION_MULTIPLY},
	{F_INT48MUL, OPERATION_MULTIPLY},	 {F_INT82MUL, OPERATION_MULTIPLY},
	{F_INT84MUL, OPERATION_MULTIPLY},	 {F_NUMERIC_MUL, OPERATION_MULTIPLY},
	{F_FLOAT8PL, OPERATION_ADD},		 {F_FLOAT48PL, OPERATION_ADD},
	{F_FLOAT84PL, OPERATION_ADD},		 {F_FLOAT8MI, OPERATION_SUBTRACT},
	{F_FLOAT48MI, OPERATION_SUBTRACT},	 {F_FLOAT84MI, OPERATION_SUBTRACT},
	{F_FLOAT8MUL, OPERATION_MULTIPLY},	 {F_FLOAT48MUL, OPERATION_MULTIPLY},
	{F_FLOAT84MUL, OPERATION_MULTIPLY},	 {F_FLOAT8DIV, OPERATION_DIVIDE},
	{F_FLOAT48DIV, OPERATION_DIVIDE},	 {F_FLOAT84DIV, OPERATION_DIVIDE},
	{F_FLOAT8_INT2, OPERATION_WIDEN},	 {F_FLOAT8_INT4, OPERATION_WIDEN},
	{F_FLOAT8_INT8, OPERATION_WIDEN},	 {F_FLOAT8_FLOAT4, OPERATION_WIDEN},
	{F_FLOAT8_NUMERIC, OPERATION_WIDEN}, {F_INT4_INT2, OPERATION_WIDEN},
	{F_INT8_INT2, OPERATION_WIDEN},		 {F_INT8_INT4, OPERATION_WIDEN},
	{F_NUMERIC_INT2, OPERATION_WIDEN},	 {F_NUMERIC_INT4, OPERATION_WIDEN},
	{F_NUMERIC_INT8, OPERATION_WIDEN},
};

static bool
is_exact_number(Oid type)
{
	return type == INT2OID || type == INT4OID || type == INT8OID || type == NUMERICOID;
}

static Arithmetic *
make_node(Operation operation, Oid type)
{
	Arithmetic *node = palloc0(sizeof(Arithmetic));

	node->operation = operation;
	node->type.base_type = type;
	node->type.form = type == NUMERICOID  ? KEY_DECIMAL
					  : type == FLOAT8OID ? KEY_FLOAT8
										  : KEY_INTEGER;
	get_typlenbyval(type, &node->type.length, &node->type.by_value);
	if (operation != OPERATION_COLUMN)
		sp_vector_init(&node->result, &node->type);
	return node;
}

static Arithmetic *
compile_constant(const Const *constant)
{
	Oid type = constant->consttype;

	if (!is_exact_number(type) && type != FLOAT8OID)
		return NULL;

	Arithmetic *node = make_node(OPERATION_CONSTANT, type);

	sp_vector_set_constant(&node->result, constant->constvalue, constant->constisnull, VECTOR_ROWS);
	return type == FLOAT8OID || sp_vector_make_keys(&node->result) ? node : NULL;
}

static Arithmetic *
compile_call(Oid function, List *arguments, Oid type)
{
	Operation operation = OPERATION_NONE;

	for (Size index = 0; index < lengthof(functions); index++)
		if (functions[index].function == function)
			operation = functions[index].operation;
	if (operation == OPERATION_NONE)
		return NULL;

	Arithmetic *node = make_node(operation, type);

	node->left = sp_arithmetic_compile(linitial(arguments));
	if (operation == OPERATION_WIDEN)
		return node->left != NULL ? node : NULL;
	node->right = sp_arithmetic_compile(lsecond(arguments));
	return node->left != NULL && node->right != NULL ? node : NULL;
}

/* NULL if some part has no kernel. A bare column of any type compiles. */
Arithmetic *
sp_arithmetic_compile(Expr *expression)
{
	Oid type = exprType((Node *) expression);

	check_stack_depth();
	if (IsA(expression, RelabelType))
	{
		Expr *argument = ((RelabelType *) expression)->arg;
		Oid inner = getBaseType(exprType((Node *) argument));

		if (inner == getBaseType(type) || (inner == VARCHAROID && type == TEXTOID))
			return sp_arithmetic_compile(argument);
	}
	if (IsA(expression, Var) && ((Var *) expression)->varattno > 0)
	{
		Arithmetic *node = make_node(OPERATION_COLUMN, type);

		node->column = ((Var *) expression)->varattno - 1;
		return node;
	}
	if (IsA(expression, Const))
		return compile_constant((Const *) expression);
	if (IsA(expression, OpExpr))
		return compile_call(((OpExpr *) expression)->opfuncid, ((OpExpr *) expression)->args, type);
	if (IsA(expression, FuncExpr))
		return compile_call(((FuncExpr *) expression)->funcid, ((FuncExpr *) expression)->args,
							type);
	return NULL;
}

/* Whether subtracting keys, or doubles, of these two types compares them as the server does. */
static bool
can_subtract(Oid left, Oid right)
{
	if (left == FLOAT4OID || left == FLOAT8OID)
		return right == FLOAT4OID || right == FLOAT8OID;
	if (is_exact_number(left))
		return is_exact_number(right);
	return left == right &&
		   (left == DATEOID || left == TIMEOID || left == TIMESTAMPOID || left == TIMESTAMPTZOID);
}

/* Something with the sign of "left minus right", or NULL. */
Arithmetic *
sp_arithmetic_compile_difference(Expr *left, Expr *right)
{
	Oid type = getBaseType(exprType((Node *) left));

	if (!can_subtract(type, getBaseType(exprType((Node *) right))))
		return NULL;

	Arithmetic *node = make_node(OPERATION_SUBTRACT,
								 type == FLOAT4OID || type == FLOAT8OID ? FLOAT8OID : NUMERICOID);

	node->left = sp_arithmetic_compile(left);
	node->right = sp_arithmetic_compile(right);
	return node->left != NULL && node->right != NULL ? node : NULL;
}

static Vector *
run_to_keys(Arithmetic *input, Batch *batch)
{
	Vector *vector = sp_arithmetic_run(input, batch);

	return vector != NULL && sp_vector_make_keys(vector) && !vector->scales_differ ? vector : NULL;
}

/* Record the result's bounds, if they lie within its type. */
static bool
fits(Arithmetic *node, int128 low, int128 high, int scale)
{
	int unused_bits = node->type.by_value ? 64 - 8 * node->type.length : 0;
	int64 largest = PG_INT64_MAX >> unused_bits;

	node->result.low = (int64) low;
	node->result.high = (int64) high;
	node->result.space = (KeySpace){node->type.form, scale};
	return low >= -largest - 1 && high <= largest && scale <= MAX_DECIMAL_SCALE;
}

static bool
multiply(Arithmetic *node, const Vector *left, const Vector *right, int count)
{
	int128 corners[] = {(int128) left->low * right->low, (int128) left->low * right->high,
						(int128) left->high * right->low, (int128) left->high * right->high};

	if (!fits(node, Min(Min(corners[0], corners[1]), Min(corners[2], corners[3])),
			  Max(Max(corners[0], corners[1]), Max(corners[2], corners[3])),
			  left->space.scale + right->space.scale))
		return false;
	sp_kernels->multiply(left->keys, right->keys, count, node->result.keys);
	return true;
}

static bool
add(Arithmetic *node, const Vector *left, const Vector *right, int count)
{
	int scale = Max(left->space.scale, right->space.scale);
	int64 left_factor = sp_powers_of_ten[scale - left->space.scale];
	int64 right_factor = sp_powers_of_ten[scale - right->space.scale] *
						 (node->operation == OPERATION_SUBTRACT ? -1 : 1);
	int128 ends[] = {(int128) right->low * right_factor, (int128) right->high * right_factor};

	if (!fits(node, (int128) left->low * left_factor + Min(ends[0], ends[1]),
			  (int128) left->high * left_factor + Max(ends[0], ends[1]), scale))
		return false;
	sp_kernels->add_scaled(left->keys, left_factor, right->keys, right_factor, count,
						   node->result.keys);
	return true;
}

static bool
run_on_keys(Arithmetic *node, const Vector *left, const Vector *right, int count)
{
	if (left == NULL || right == NULL)
		return false;
	node->result.kind = VECTOR_KEYS;
	return (node->operation == OPERATION_MULTIPLY ? multiply : add)(node, left, right, count);
}

static bool
run_on_doubles(Arithmetic *node, Vector *left, Vector *right, int count)
{
	double scratch[2][VECTOR_ROWS];
	double *result = (double *) node->result.datums;
	const double *left_values = left != NULL ? sp_vector_doubles(left, scratch[0]) : NULL;

	node->result.kind = VECTOR_DATUMS;
	if (left_values == NULL || right == NULL)
		return false;
	if (node->operation == OPERATION_WIDEN)
	{
		memcpy(result, left_values, count * sizeof(double));
		return true;
	}

	const double *right_values = sp_vector_doubles(right, scratch[1]);

	return right_values != NULL &&
		   sp_kernels->calculate(node->operation, left_values, right_values, count, result);
}

/* NULL when this batch needs the server's evaluator. The result lasts until the next batch. */
Vector *
sp_arithmetic_run(Arithmetic *node, Batch *batch)
{
	if (node->operation == OPERATION_COLUMN)
		return batch->column(batch, node->column);
	if (node->operation == OPERATION_CONSTANT)
		return &node->result;

	bool is_float = node->type.form == KEY_FLOAT8;
	Vector *(*run)(Arithmetic *, Batch *) = is_float ? sp_arithmetic_run : run_to_keys;
	Vector *left = run(node->left, batch);
	Vector *right = node->right != NULL ? run(node->right, batch) : left;

	if (left != NULL && node->operation == OPERATION_WIDEN && !is_float)
	{
		node->result = *left;
		node->result.flat = NULL;
		node->result.type = &node->type;
		node->result.space.form = node->type.form;
		return &node->result;
	}
	if (is_float ? !run_on_doubles(node, left, right, batch->count)
				 : !run_on_keys(node, left, right, batch->count))
		return NULL;
	node->result.count = batch->count;
	node->result.present = left->present;
	sp_mask_intersect(&node->result.present, &right->present);
	return &node->result;
}
