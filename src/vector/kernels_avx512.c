/* Kernels for x86-64 with AVX-512. */
#include "postgres.h"

#ifdef __x86_64__
#define KERNEL_TARGET __attribute__((target("avx512f,avx512dq,avx512bw,avx512vl,bmi2,popcnt")))
#define KERNEL_BYTES 64
#define KERNEL_TABLE sp_kernels_avx512
#define KERNEL_NAME "avx512"
#include "vector/kernels_template.h"
#endif
