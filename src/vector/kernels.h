/*
 * The inner loops, compiled once for each CPU target.
 *
 * Key arrays always hold VECTOR_ROWS elements, so a kernel may run on to the next multiple of 64
 * rows. What it finds there is never used.
 */
#ifndef SNOWPRUNE_VECTOR_KERNELS_H
#define SNOWPRUNE_VECTOR_KERNELS_H

#include "vector/row_mask.h"

/*
 * Packed values are dealt in turn to this many lanes of 64-bit words. Neighbouring values then
 * share one shift, so the same bytes unpack well at any register width.
 */
#define PACK_LANES 16

static inline Size
sp_packed_size(int count, int width)
{
	int lane_bits = ((count + PACK_LANES - 1) / PACK_LANES) * width;

	return (Size) ((lane_bits + 63) / 64) * PACK_LANES * sizeof(uint64);
}

typedef enum Operation
{
	OPERATION_NONE,
	OPERATION_COLUMN,
	OPERATION_CONSTANT,
	OPERATION_WIDEN,
	OPERATION_ADD,
	OPERATION_SUBTRACT,
	OPERATION_MULTIPLY,
	OPERATION_DIVIDE /* of floats only */
} Operation;

typedef struct Kernels
{
	const char *name;

	/* words must be zeroed, and values zero up to the next multiple of PACK_LANES. */
	void (*pack)(const uint64 *values, int count, int width, uint64 *words);
	/* keys = base + packed value * step */
	void (*unpack)(const uint64 *words, int count, int width, int64 base, int64 step, int64 *keys);
	void (*look_up)(int64 *codes, int count, const int64 *dictionary);

	/* These add the rows that match to matches. */
	void (*match_range)(const int64 *keys, int count, int64 low, int64 high, RowMask *matches);
	void (*match_codes)(const int64 *codes, int count, uint64 code_bits, RowMask *matches);

	int (*count_rows)(const RowMask *rows);
	int128 (*sum)(const int64 *keys, const RowMask *rows);
	/* Without rows, low is left above high. */
	void (*extremes)(const int64 *keys, const RowMask *rows, int64 *low, int64 *high);

	/* These wrap around: the caller proves that no row it uses overflows. */
	void (*add_scaled)(const int64 *left, int64 left_factor, const int64 *right, int64 right_factor,
					   int count, int64 *result);
	void (*multiply)(const int64 *left, const int64 *right, int count, int64 *result);

	void (*divide_keys)(const int64 *keys, int count, double divisor, double *result);
	/* False if any result is not finite or has underflowed, for which the server has rules. */
	bool (*calculate)(Operation operation, const double *left, const double *right, int count,
					  double *result);
} Kernels;

typedef enum KernelTarget
{
	KERNELS_AUTO,
	KERNELS_PORTABLE,
	KERNELS_AVX2,
	KERNELS_AVX512
} KernelTarget;

extern const Kernels sp_kernels_portable;
extern const Kernels sp_kernels_avx2;
extern const Kernels sp_kernels_avx512;

/* The variant in use. */
extern const Kernels *sp_kernels;

extern const Kernels *sp_kernels_for(KernelTarget target);

#endif
