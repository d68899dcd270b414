/* Inserting rows. */
#include "compat.h"

#include "access/xact.h"
#include "catalog/pg_publication.h"
#include "storage/predicate.h"

#include "storage/marks.h"
#include "tableam/callbacks.h"
#include "tableam/handler.h"
#include "tableam/slot.h"

/* Logical decoding passes over generic WAL records, so subscribers would silently fall behind. */
void
sp_refuse_if_published(Relation relation, CmdType operation)
{
	PublicationDesc publication;
	const PublicationActions *actions = &publication.pubactions;

	if (OidIsValid(relation->rd_rel->relrewrite))
		return;
	RelationBuildPublicationDesc(relation, &publication);
	if (operation == CMD_INSERT	  ? actions->pubinsert
		: operation == CMD_UPDATE ? actions->pubupdate
								  : actions->pubdelete)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot write to snowprune table \"%s\" because it is published",
					   RelationGetRelationName(relation)),
				errdetail("Logical replication does not see changes to snowprune tables."),
				errhint("Remove the table from its publications, or make it a heap table."));
}

void
sp_add_row(WriteBuffer *buffer, Relation relation, TupleTableSlot *slot, Origin origin)
{
	slot_getallattrs(slot);
	sp_slot_identify(
		slot, relation,
		sp_write_buffer_add(buffer, relation, origin, slot->tts_values, slot->tts_isnull), origin);
}

static void
insert_rows(Relation relation, TupleTableSlot **slots, int count, CommandId command, int options,
			struct BulkInsertStateData *bulk_state)
{
	sp_refuse_if_published(relation, CMD_INSERT);

	Origin origin = {GetCurrentTransactionId(), command};
	WriteBuffer *buffer = sp_write_buffer_for(relation, command);

	/* Before an index can report a duplicate; and again once the rows can be found. */
	CheckForSerializableConflictIn(relation, NULL, InvalidBlockNumber);
	if (options & TABLE_INSERT_FROZEN)
		origin = (Origin){FrozenTransactionId, origin.xid};
	for (int index = 0; index < count; index++)
		sp_add_row(buffer, relation, slots[index], origin);
	if (sp_constraints_read_values(relation))
		sp_write_buffer_stage_now(buffer, relation);
	pgstat_count_heap_insert(relation, count);
}

static void
insert_row(Relation relation, TupleTableSlot *slot, CommandId command, int options,
		   struct BulkInsertStateData *bulk_state)
{
	insert_rows(relation, &slot, 1, command, options, bulk_state);
}

static Mark
speculation_mark(RowNumber row, uint32 token)
{
	return sp_make_mark(row, MARK_SPECULATIVE, (Origin){GetCurrentTransactionId(), token}, 0);
}

/* The row is staged at once, since VACUUM takes a dead row that it finds nowhere to be gone. */
static void
insert_speculatively(Relation relation, TupleTableSlot *slot, CommandId command, int options,
					 struct BulkInsertStateData *bulk_state, uint32 token)
{
	insert_row(relation, slot, command, options, bulk_state);
	sp_write_buffer_stage_now(sp_write_buffer_for(relation, command), relation);

	RowNumber row = sp_row_from_tid(&slot->tts_tid);
	Mark mark = speculation_mark(row, token);

	sp_put_mark(relation, row, &mark);
}

static void
complete_speculation(Relation relation, TupleTableSlot *slot, uint32 token, bool succeeded)
{
	RowNumber row = sp_row_from_tid(&slot->tts_tid);
	Mark mark = speculation_mark(row, token);

	sp_end_speculation(relation, row, &mark, succeeded);
	if (!succeeded)
		pgstat_count_heap_delete(relation);
}

/* COPY into a partitioned table calls this whenever it turns to other leaves. */
static void
finish_bulk_insert(Relation relation, int options)
{
	if (!relation->rd_rel->relispartition)
		sp_flush_table(relation);
}

void
sp_add_write_callbacks(TableAmRoutine *routine)
{
	routine->tuple_insert = insert_row;
	routine->multi_insert = insert_rows;
	routine->tuple_insert_speculative = insert_speculatively;
	routine->tuple_complete_speculative = complete_speculation;
	routine->finish_bulk_insert = finish_bulk_insert;
}
