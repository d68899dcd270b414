/* Loading the library. This can happen while a table is being opened, so no catalog is read. */
#include "compat.h"

#include "utils/guc.h"

#include "encoding/encoding.h"
#include "exec/plan_tuning.h"
#include "planner/paths.h"
#include "settings.h"
#include "storage/locator.h"
#include "storage/own_deletions.h"
#include "storage/write_buffer.h"
#include "tableam/handler.h"
#include "vector/kernels.h"

PG_MODULE_MAGIC;

#if PG_VERSION_NUM < 160000
void _PG_init(void);
#endif

int sp_partition_rows = MAX_PARTITION_ROWS;
bool sp_enable_pruning = true;
bool sp_enable_vectorization = true;
int sp_debug_encoding = ENCODING_AUTO;
bool sp_is_preloaded = false;

static int kernel_target = KERNELS_AUTO;

static const struct config_enum_entry kernel_targets[] = {
	{"auto", KERNELS_AUTO, false},
	{"portable", KERNELS_PORTABLE, false},
	{"avx2", KERNELS_AVX2, false},
	{"avx512", KERNELS_AVX512, false},
	{NULL, 0, false},
};

static const struct config_enum_entry encodings[] = {
	{"auto", ENCODING_AUTO, false},
	{"frame_of_reference", ENCODING_FRAME_OF_REFERENCE, false},
	{"delta", ENCODING_DELTA, false},
	{"run_length", ENCODING_RUN_LENGTH, false},
	{"dictionary", ENCODING_DICTIONARY, false},
	{"plain", ENCODING_PLAIN, false},
	{NULL, 0, false},
};

static bool
check_kernels(int *target, void **extra, GucSource source)
{
	if (sp_kernels_for(*target) != NULL)
		return true;
	GUC_check_errdetail("This CPU lacks those instructions.");
	return false;
}

static void
assign_kernels(int target, void *extra)
{
	sp_kernels = sp_kernels_for(target);
}

static void
define_settings(void)
{
	DefineCustomIntVariable(
		"snowprune.partition_rows", "Sets the number of rows in a new micro-partition.",
		"A table's own option takes precedence.", &sp_partition_rows, MAX_PARTITION_ROWS, 1,
		MAX_PARTITION_ROWS, PGC_USERSET, 0, NULL, NULL, NULL);
	DefineCustomBoolVariable("snowprune.enable_pruning",
							 "Enables skipping micro-partitions by their zone maps.", NULL,
							 &sp_enable_pruning, true, PGC_USERSET, GUC_EXPLAIN, NULL, NULL, NULL);
	DefineCustomBoolVariable(
		"snowprune.enable_vectorization", "Enables filtering and aggregating on batches of rows.",
		NULL, &sp_enable_vectorization, true, PGC_USERSET, GUC_EXPLAIN, NULL, NULL, NULL);
	DefineCustomEnumVariable("snowprune.kernels", "Sets the CPU instructions that kernels use.",
							 NULL, &kernel_target, KERNELS_AUTO, kernel_targets, PGC_USERSET, 0,
							 check_kernels, assign_kernels, NULL);
	DefineCustomEnumVariable("snowprune.debug_encoding",
							 "Forces an encoding on new micro-partitions, where the type allows.",
							 NULL, &sp_debug_encoding, ENCODING_AUTO, encodings, PGC_USERSET, 0,
							 NULL, NULL, NULL);
	MarkGUCPrefixReserved("snowprune");
}

void
_PG_init(void)
{
	sp_is_preloaded = process_shared_preload_libraries_in_progress;
	define_settings();
	sp_write_buffers_init();
	sp_layouts_init();
	sp_locators_init();
	sp_own_deletions_init();
	sp_access_method_init();
	sp_statement_hooks_init();
	sp_plan_tuning_init();
	sp_scan_paths_init();
	sp_aggregate_paths_init();
}
