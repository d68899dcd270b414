/* The callbacks for what snowprune tables cannot do. */
#include "compat.h"

#include "tableam/callbacks.h"

static _Noreturn void
refuse(const char *feature)
{
	ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("snowprune tables do not support %s", feature));
}

static void
refuse_changes(void)
{
	refuse("UPDATE and DELETE");
}

static void
refuse_row_locks(void)
{
	refuse("row locks");
}

static void
refuse_upserts(void)
{
	refuse("ON CONFLICT");
}

static void
refuse_indexes(void)
{
	refuse("indexes");
}

static void
refuse_sampling(void)
{
	refuse("TABLESAMPLE");
}

/* A function that never returns and reads no argument can stand in for any. */
#define REFUSE(callback, function) (routine->callback = (__typeof__(routine->callback)) (function))

void
sp_add_unsupported_callbacks(TableAmRoutine *routine)
{
	REFUSE(tuple_delete, refuse_changes);
	REFUSE(tuple_update, refuse_changes);
	REFUSE(tuple_lock, refuse_row_locks);
	REFUSE(tuple_insert_speculative, refuse_upserts);
	REFUSE(tuple_complete_speculative, refuse_upserts);
	REFUSE(index_fetch_begin, refuse_indexes);
	REFUSE(index_fetch_reset, refuse_indexes);
	REFUSE(index_fetch_end, refuse_indexes);
	REFUSE(index_fetch_tuple, refuse_indexes);
	REFUSE(index_delete_tuples, refuse_indexes);
	REFUSE(index_build_range_scan, refuse_indexes);
	REFUSE(index_validate_scan, refuse_indexes);
	REFUSE(scan_sample_next_block, refuse_sampling);
	REFUSE(scan_sample_next_tuple, refuse_sampling);
}
