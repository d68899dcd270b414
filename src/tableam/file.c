/* Callbacks on a table's file as a whole. An empty file is an empty table, so heap's often serve. */
#include "compat.h"

#include "catalog/pg_am.h"
#include "optimizer/plancat.h"

#include "storage/own_deletions.h"
#include "tableam/callbacks.h"

#define NEW_TABLE_PAGES 10

/* Buffered rows go to the old file, which a rollback would bring back. */
static void
create_file(Relation relation, const RelFileLocator *file, char persistence,
			TransactionId *frozen_xid, MultiXactId *oldest_multixact)
{
	sp_flush_table(relation);
	GetHeapamTableAmRoutine()->relation_set_new_filelocator(relation, file, persistence, frozen_xid,
															oldest_multixact);
}

static void
truncate_in_place(Relation relation)
{
	sp_discard_table_buffers(relation);
	sp_note_table_change();
	sp_forget_own_deletions();
	RelationTruncate(relation, 0);
}

static void
copy_file(Relation relation, const RelFileLocator *file)
{
	sp_flush_table(relation);
	GetHeapamTableAmRoutine()->relation_copy_data(relation, file);
}

/*
 * Large values are stored in the partitions, so the TOAST table stays empty. But only a table
 * that has one gets one when it is converted to heap.
 */
static bool
needs_toast_table(Relation relation)
{
	return GetHeapamTableAmRoutine()->relation_needs_toast_table(relation);
}

static Oid
toast_access_method(Relation relation)
{
	return HEAP_TABLE_AM_OID;
}

static void
estimate_size(Relation relation, int32 *column_widths, BlockNumber *pages, double *rows,
			  double *all_visible_fraction)
{
	Metapage meta;

	sp_metapage_read(relation, &meta);
	*rows = Max((double) sp_metapage_row_count(&meta) - (double) meta.hidden_rows, 0);
	*pages = meta.block_count;
	*all_visible_fraction = 0;

	/* As for heap: a plan cached for a new table should still do once that has been filled. */
	if (relation->rd_rel->reltuples < 0 && !relation->rd_rel->relhassubclass)
	{
		Size row_size = SizeofHeapTupleHeader + 1 + sizeof(ItemIdData) +
						get_rel_data_width(relation, column_widths);
		Size rows_on_page = PAGE_PAYLOAD / row_size;

		*pages = Max(*pages, NEW_TABLE_PAGES);
		*rows = Max(*rows, (double) rows_on_page * NEW_TABLE_PAGES);
	}
}

void
sp_add_file_callbacks(TableAmRoutine *routine)
{
	routine->relation_set_new_filelocator = create_file;
	routine->relation_nontransactional_truncate = truncate_in_place;
	routine->relation_copy_data = copy_file;
	routine->relation_toast_am = toast_access_method;
	routine->relation_size = table_block_relation_size;
	routine->relation_needs_toast_table = needs_toast_table;
	routine->relation_estimate_size = estimate_size;
}
