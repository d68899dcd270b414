/* The access method's entry point. */
#include "compat.h"

#include "tableam/callbacks.h"
#include "tableam/handler.h"
#include "tableam/slot.h"

static TableAmRoutine routine = {.type = T_TableAmRoutine, .slot_callbacks = sp_slot_callbacks};

void
sp_access_method_init(void)
{
	sp_add_scan_callbacks(&routine);
	sp_add_analyze_callbacks(&routine);
	sp_add_fetch_callbacks(&routine);
	sp_add_write_callbacks(&routine);
	sp_add_file_callbacks(&routine);
	sp_add_block_scan_callbacks(&routine);
	sp_add_change_callbacks(&routine);
	sp_add_index_build_callbacks(&routine);
	sp_add_vacuum_callbacks(&routine);
	sp_add_copy_callbacks(&routine);
}

bool
sp_is_snowprune_table(Relation relation)
{
	return relation->rd_tableam == &routine;
}

PG_FUNCTION_INFO_V1(sp_table_handler);
Datum
sp_table_handler(PG_FUNCTION_ARGS)
{
	PG_RETURN_POINTER(&routine);
}
