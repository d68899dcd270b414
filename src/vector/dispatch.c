/* Choosing the kernels that this CPU can run. */
#include "postgres.h"

#include "vector/kernels.h"

const Kernels *sp_kernels = &sp_kernels_portable;

/* NULL when the CPU lacks the target. */
const Kernels *
sp_kernels_for(KernelTarget target)
{
#ifdef __x86_64__
	bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
					__builtin_cpu_supports("popcnt");
	bool has_avx512 = has_avx2 && __builtin_cpu_supports("avx512f") &&
					  __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
					  __builtin_cpu_supports("avx512vl");

	if (has_avx512 && (target == KERNELS_AUTO || target == KERNELS_AVX512))
		return &sp_kernels_avx512;
	if (has_avx2 && (target == KERNELS_AUTO || target == KERNELS_AVX2))
		return &sp_kernels_avx2;
#endif
	return target == KERNELS_AUTO || target == KERNELS_PORTABLE ? &sp_kernels_portable : NULL;
}
