/* snowprune.seal, compact, verify and status. */
#include "sqlapi/target.h"

#include "catalog/pg_type.h"
#include "tcop/utility.h"
#include "utils/array.h"
#include "utils/builtins.h"

#include "storage/compact.h"
#include "storage/seal.h"
#include "storage/verify.h"
#include "storage/write_buffer.h"
#include "vector/kernels.h"

static int64
work_on_leaves(Oid table, const char *function, int64 (*work)(Relation), LOCKMODE mode_to_release)
{
	int64 partitions = 0;
	ListCell *cell;

	PreventCommandIfReadOnly(function);

	Target target = sp_target_open(table, ACCESS_CHANGE, ShareUpdateExclusiveLock);

	foreach(cell, target.leaves)
	{
		sp_flush_table(lfirst(cell));
		partitions += work(lfirst(cell));
	}
	sp_target_close(&target, mode_to_release);
	return partitions;
}

/* Sealing does not roll back, so its lock need not last, and keep inserters from sealing. */
PG_FUNCTION_INFO_V1(sp_seal);
Datum
sp_seal(PG_FUNCTION_ARGS)
{
	PG_RETURN_INT64(
		work_on_leaves(PG_GETARG_OID(0), "seal()", sp_seal_all, ShareUpdateExclusiveLock));
}

PG_FUNCTION_INFO_V1(sp_compact_table);
Datum
sp_compact_table(PG_FUNCTION_ARGS)
{
	PG_RETURN_INT64(work_on_leaves(PG_GETARG_OID(0), "compact()", sp_compact, NoLock));
}

/* It shows no value, but reads them all. */
PG_FUNCTION_INFO_V1(sp_verify);
Datum
sp_verify(PG_FUNCTION_ARGS)
{
	Target target = sp_target_open(PG_GETARG_OID(0), ACCESS_SIZES, AccessShareLock);
	ListCell *leaf;
	ListCell *cell;

	if (!sp_owns_relation(PG_GETARG_OID(0)) && !sp_may_read_column(&target, InvalidAttrNumber))
		aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_TABLE, RelationGetRelationName(target.named));
	InitMaterializedSRF(fcinfo, 0);
	foreach(leaf, target.leaves)
		foreach(cell, sp_verify_table(lfirst(leaf)))
		{
			const Problem *problem = lfirst(cell);
			NullableDatum row[] = {
				sp_cell(ObjectIdGetDatum(RelationGetRelid((Relation) lfirst(leaf)))),
				{Int64GetDatum(problem->partition_id), problem->partition_id == 0},
				sp_cell(CStringGetTextDatum(problem->description)),
			};

			sp_return_row(fcinfo, row);
		}
	sp_target_close(&target, NoLock);
	return 0;
}

PG_FUNCTION_INFO_V1(sp_status);
Datum
sp_status(PG_FUNCTION_ARGS)
{
	Datum available[KERNELS_AVX512];
	int count = 0;

	for (int target = KERNELS_PORTABLE; target <= KERNELS_AVX512; target++)
		if (sp_kernels_for(target) != NULL)
			available[count++] = CStringGetTextDatum(sp_kernels_for(target)->name);

	NullableDatum row[] = {
		sp_cell(CStringGetTextDatum(SNOWPRUNE_VERSION)),
		sp_cell(Int32GetDatum(FORMAT_VERSION)),
		sp_cell(CStringGetTextDatum(sp_kernels->name)),
		sp_cell(
			PointerGetDatum(construct_array(available, count, TEXTOID, -1, false, TYPALIGN_INT))),
		sp_cell(BoolGetDatum(sp_is_preloaded)),
		sp_cell(BoolGetDatum(false)), /* snowprune starts no background worker */
	};

	InitMaterializedSRF(fcinfo, 0);
	sp_return_row(fcinfo, row);
	return 0;
}
