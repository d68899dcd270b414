/* Kernels for any CPU. */
#include "postgres.h"

#define KERNEL_TARGET
#define KERNEL_BYTES 16
#define KERNEL_TABLE sp_kernels_portable
#define KERNEL_NAME "portable"
#include "vector/kernels_template.h"
