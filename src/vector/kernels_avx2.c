/* Kernels for x86-64 with AVX2. */
#include "postgres.h"

#ifdef __x86_64__
#define KERNEL_TARGET __attribute__((target("avx2,bmi2,popcnt")))
#define KERNEL_BYTES 32
#define KERNEL_TABLE sp_kernels_avx2
#define KERNEL_NAME "avx2"
#include "vector/kernels_template.h"
#endif
