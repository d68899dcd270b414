/*
 * Write buffers, one for each command that is inserting into a table.
 *
 * A flush is physical: rows carry their own origins. It may therefore happen at any time, even in
 * a subtransaction that later rolls back, and one that fails leaves the buffer whole.
 */
#include "compat.h"

#include "access/relation.h"
#include "access/xact.h"
#include "lib/ilist.h"
#include "storage/predicate.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "storage/directory.h"
#include "storage/layout.h"
#include "storage/reservation.h"
#include "storage/seal.h"
#include "storage/staging.h"
#include "storage/write_buffer.h"

/* A command that brings fewer rows than this has them staged. */
#define DIRECT_WRITE_ROWS 1000

/* VACUUM may merge a partition that a command filled to less than this share. */
#define SMALL_DIVISOR 8

/* Reservations double in size, so this many cover a partition. */
#define MAX_RESERVATIONS 18

struct WriteBuffer
{
	dlist_node node;
	MemoryContext memory;
	Oid table;
	RelFileLocator file;
	SubTransactionId subtransaction;
	FullTransactionId xid;
	CommandId command; /* the first, if it gathers */

	/* It takes one single-row command after another, while the table's definition stays. */
	bool gathers;
	uint64 generation;

	Layout layout; /* with the columns as they were when the command began */
	PartitionBuilder builder;
	bool is_bulk;		/* the command has written a partition, so its last rows make one too */
	bool always_stages; /* each row is stored as it comes, so none would fill a partition */
	bool is_flushing;	/* a comparison function that runs a query must not flush it again */

	Reservation reservations[MAX_RESERVATIONS];
	int reservation_count;
	RowNumber next_row;

	/* Of the buffered rows, those that updates made; and the last row that one replaces. */
	int update_count;
	RowNumber newest_replaced;
};

/* Most recently used first. */
static dlist_head buffers = DLIST_STATIC_INIT(buffers);
static Size buffered_bytes = 0;
static CommandId single_row_command = InvalidCommandId;

static Size
footprint(const PartitionBuilder *builder)
{
	return builder->bytes + builder->row_count * (sizeof(RowNumber) + sizeof(Origin));
}

static void
destroy(WriteBuffer *buffer)
{
	buffered_bytes -= footprint(&buffer->builder);
	dlist_delete(&buffer->node);
	MemoryContextDelete(buffer->memory);
}

static bool
belongs_to(const WriteBuffer *buffer, Relation relation)
{
	return buffer->table == RelationGetRelid(relation) &&
		   RelFileLocatorEquals(buffer->file, sp_relation_locator(relation));
}

static WriteBuffer *
create(Relation relation, CommandId command)
{
	TableOptions options = sp_effective_options(relation);
	MemoryContext memory = AllocSetContextCreate(TopTransactionContext, "snowprune write buffer",
												 ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	WriteBuffer *buffer = palloc0(sizeof(WriteBuffer));
	TupleDesc descriptor = CreateTupleDescCopy(RelationGetDescr(relation));

	buffer->memory = memory;
	buffer->table = RelationGetRelid(relation);
	buffer->file = sp_relation_locator(relation);
	buffer->subtransaction = GetCurrentSubTransactionId();
	buffer->xid = GetCurrentFullTransactionId();
	buffer->command = command;
	buffer->generation = sp_table_generation();

	/* Under SERIALIZABLE, others must find a command's rows as soon as it ends. */
	buffer->gathers = command == single_row_command && options.partition_rows > DIRECT_WRITE_ROWS &&
					  !IsolationIsSerializable();
	sp_layout_init(&buffer->layout, NULL, descriptor);
	sp_builder_init(&buffer->builder, &buffer->layout, descriptor->natts, options);
	MemoryContextSwitchTo(caller);
	dlist_push_head(&buffers, &buffer->node);
	return buffer;
}

/* A hint that lets a loop of such commands share one buffer, which is then staged in one go. */
void
sp_expect_single_row(CommandId command)
{
	single_row_command = command;
}

static bool
takes_command(const WriteBuffer *buffer, Relation relation, CommandId command)
{
	const PartitionBuilder *builder = &buffer->builder;

	if (buffer->command == command)
		return true;
	if (!buffer->gathers || command != single_row_command || buffer->is_bulk ||
		buffer->generation != sp_table_generation() || builder->row_count + 1 >= DIRECT_WRITE_ROWS)
		return false;
	return sp_effective_options(relation).partition_rows == builder->options.partition_rows;
}

WriteBuffer *
sp_write_buffer_for(Relation relation, CommandId command)
{
	SubTransactionId subtransaction = GetCurrentSubTransactionId();
	dlist_iter iterator;

	dlist_foreach(iterator, &buffers)
	{
		WriteBuffer *buffer = dlist_container(WriteBuffer, node, iterator.cur);

		if (belongs_to(buffer, relation) && buffer->subtransaction == subtransaction &&
			takes_command(buffer, relation, command))
		{
			dlist_move_head(&buffers, &buffer->node);
			return buffer;
		}
	}

	/* Not every command is seen to end: logical replication has one for each row. */
	sp_flush_table(relation);
	return create(relation, command);
}

void
sp_write_buffer_never_stage(WriteBuffer *buffer)
{
	buffer->is_bulk = true;
}

static bool
is_small(const PartitionBuilder *builder)
{
	return builder->row_count < builder->options.partition_rows / SMALL_DIVISOR &&
		   builder->bytes < MAX_PARTITION_BYTES / SMALL_DIVISOR;
}

/* Returns whether that closed a staging run. */
static bool
store_rows(WriteBuffer *buffer, Relation relation)
{
	PartitionBuilder *builder = &buffer->builder;
	Change *change = palloc(sizeof(Change));
	bool closed_run = false;

	buffer->is_bulk |= builder->row_count >= DIRECT_WRITE_ROWS || sp_builder_is_full(builder);

	EncodedPartition *partition =
		buffer->is_bulk && !buffer->always_stages ? sp_builder_encode(builder) : NULL;

	if (partition != NULL && is_small(builder))
		partition->entry.flags |= ENTRY_SMALL;

	sp_change_begin(change, relation);
	if (partition != NULL)
		sp_directory_append(
			change, sp_partition_store(change, partition, ++change->meta.last_partition_id));
	else
		closed_run = sp_staging_append(
			change, builder,
			buffer->newest_replaced >= change->meta.staging.first_row ? buffer->update_count : 0);
	change->meta.highest_writer.value = Max(change->meta.highest_writer.value, buffer->xid.value);
	sp_change_commit(change);

	buffered_bytes -= footprint(builder);
	buffer->update_count = 0;
	sp_builder_clear(builder);
	return closed_run;
}

static void
flush(WriteBuffer *buffer, Relation relation)
{
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "snowprune flush", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	bool needs_snapshot = !ActiveSnapshotSet();

	/* Comparison functions written in SQL need one. */
	if (needs_snapshot)
		PushActiveSnapshot(GetTransactionSnapshot());
	buffer->is_flushing = true;
	PG_TRY();
	{
		bool closed_run = buffer->builder.row_count > 0 && store_rows(buffer, relation);

		while (buffer->reservation_count > 0)
			sp_release_reservation(relation, &buffer->reservations[--buffer->reservation_count],
								   buffer->next_row);

		/* Readers lock the table before they look, so either they see the rows or we see them. */
		CheckForSerializableConflictIn(relation, NULL, InvalidBlockNumber);
		if (closed_run)
			sp_seal_unless_busy(relation);
	}
	PG_FINALLY();
	{
		buffer->is_flushing = false;
	}
	PG_END_TRY();
	if (needs_snapshot)
		PopActiveSnapshot();
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(memory);
}

/* Returns false if the table has been dropped, perhaps by a subtransaction that will roll back. */
static bool
open_and_flush(WriteBuffer *buffer)
{
	/* The insert's lock is still held. */
	Relation relation = RelationIdGetRelation(buffer->table);

	if (relation == NULL)
		return false;

	bool is_same_file = belongs_to(buffer, relation);

	if (is_same_file)
		flush(buffer, relation);
	RelationClose(relation);
	return is_same_file;
}

/* All buffers share maintenance_work_mem; their arrays can take twice what the rows do. */
static void
relieve_memory(void)
{
	while (buffered_bytes > (Size) maintenance_work_mem * 1024 / 2)
	{
		WriteBuffer *largest = NULL;
		dlist_iter iterator;

		dlist_foreach(iterator, &buffers)
		{
			WriteBuffer *buffer = dlist_container(WriteBuffer, node, iterator.cur);

			if (!buffer->is_flushing &&
				(largest == NULL || footprint(&buffer->builder) > footprint(&largest->builder)))
				largest = buffer;
		}
		if (largest == NULL || largest->builder.row_count == 0)
			return;

		/* A few rows among many tables are staged, so that they still make full partitions. */
		largest->is_bulk = false;
		if (!open_and_flush(largest))
			return;
	}
}

/* Numbers are reserved one at first, so that single rows leave no holes, then twice as many. */
static void
reserve_more(WriteBuffer *buffer, Relation relation)
{
	const PartitionBuilder *builder = &buffer->builder;
	int count = buffer->reservation_count;
	const Reservation *latest = count > 0 ? &buffer->reservations[count - 1] : NULL;
	int room = builder->options.partition_rows - builder->row_count;
	int wanted = Max(builder->row_count, buffer->is_bulk ? VECTOR_ROWS : 1);
	Reservation reservation =
		sp_reserve_rows(relation, XidFromFullTransactionId(buffer->xid), Min(wanted, room), latest);

	if (latest == NULL || reservation.first_row != latest->first_row)
	{
		buffer->next_row = reservation.first_row;
		buffer->reservation_count++;
	}
	buffer->reservations[buffer->reservation_count - 1] = reservation;
}

/* The number that the next row added will get. */
RowNumber
sp_write_buffer_next_row(WriteBuffer *buffer, Relation relation)
{
	const Reservation *latest = &buffer->reservations[Max(buffer->reservation_count - 1, 0)];

	if (buffer->reservation_count == 0 || buffer->next_row == latest->first_row + latest->count)
		reserve_more(buffer, relation);
	return buffer->next_row;
}

/* Call before adding a row's new version. */
void
sp_write_buffer_note_update(WriteBuffer *buffer, RowNumber old_row)
{
	buffer->update_count++;
	buffer->newest_replaced = Max(buffer->newest_replaced, old_row);
}

/* For rows whose values other transactions must be able to read at once. */
void
sp_write_buffer_stage_now(WriteBuffer *buffer, Relation relation)
{
	buffer->always_stages = true;
	flush(buffer, relation);
}

/* NULL unless one of this process's buffers holds the row. */
const PartitionBuilder *
sp_find_buffered_row(Relation relation, RowNumber row, int *position)
{
	dlist_iter iterator;

	dlist_foreach(iterator, &buffers)
	{
		WriteBuffer *buffer = dlist_container(WriteBuffer, node, iterator.cur);
		const PartitionBuilder *builder = &buffer->builder;

		if (builder->row_count == 0 || row < builder->rows[0] || !belongs_to(buffer, relation))
			continue;

		const RowNumber *found = bsearch(&row, builder->rows, builder->row_count, sizeof(RowNumber),
										 sp_compare_row_numbers);

		if (found != NULL)
		{
			*position = (int) (found - builder->rows);
			return builder;
		}
	}
	return NULL;
}

RowNumber
sp_write_buffer_add(WriteBuffer *buffer, Relation relation, Origin origin, const Datum *values,
					const bool *nulls)
{
	PartitionBuilder *builder = &buffer->builder;
	Size bytes_before = footprint(builder);
	RowNumber row = sp_write_buffer_next_row(buffer, relation);

	buffer->next_row++;
	sp_builder_add(builder, row, origin, values, nulls);
	buffered_bytes += footprint(builder) - bytes_before;
	if (sp_builder_is_full(builder))
		flush(buffer, relation);
	relieve_memory();
	return row;
}

/* Which buffers to finish. Every condition that is set must hold. */
typedef struct Selection
{
	Relation relation;
	SubTransactionId subtransaction;
	CommandId first_command;
	CommandId end_command;
	bool spares_gatherers;
} Selection;

static bool
is_selected(const WriteBuffer *buffer, const Selection *selection)
{
	return !buffer->is_flushing && !(selection->spares_gatherers && buffer->gathers) &&
		   (selection->relation == NULL || belongs_to(buffer, selection->relation)) &&
		   buffer->subtransaction >= selection->subtransaction &&
		   buffer->command >= selection->first_command && buffer->command < selection->end_command;
}

/* Oldest first, which keeps rows in their order of arrival. */
static void
finish_buffers(Selection selection, bool discard)
{
	for (dlist_node *node = buffers.head.prev; node != &buffers.head;)
	{
		WriteBuffer *buffer = dlist_container(WriteBuffer, node, node);
		bool is_done = is_selected(buffer, &selection) && (discard || open_and_flush(buffer));

		node = node->prev;
		if (is_done)
			destroy(buffer);
	}
}

void
sp_flush_table(Relation relation)
{
	finish_buffers((Selection){.relation = relation, .end_command = InvalidCommandId}, false);
}

/* Flush what a scan with this snapshot could see. */
void
sp_flush_for_snapshot(Relation relation, Snapshot snapshot)
{
	bool is_mvcc = snapshot->snapshot_type == SNAPSHOT_MVCC;

	finish_buffers((Selection){.relation = relation,
							   .end_command = is_mvcc ? snapshot->curcid : InvalidCommandId},
				   false);
}

/* For the end of a statement, with those that ran inside it. */
void
sp_flush_commands_from(CommandId command)
{
	finish_buffers((Selection){.first_command = command,
							   .end_command = InvalidCommandId,
							   .spares_gatherers = true},
				   false);
}

void
sp_flush_all(void)
{
	finish_buffers((Selection){.end_command = InvalidCommandId}, false);
}

void
sp_discard_table_buffers(Relation relation)
{
	finish_buffers((Selection){.relation = relation, .end_command = InvalidCommandId}, true);
}

static void
at_transaction_end(XactEvent event, void *argument)
{
	if (event == XACT_EVENT_PRE_COMMIT || event == XACT_EVENT_PRE_PREPARE)
		sp_flush_all();
	else
	{
		/* Their memory goes with the transaction's. */
		dlist_init(&buffers);
		buffered_bytes = 0;
		single_row_command = InvalidCommandId;
	}
}

/* Subtransaction ids only rise, so those from this one on are it and its children. */
static void
at_subtransaction_end(SubXactEvent event, SubTransactionId subtransaction, SubTransactionId parent,
					  void *argument)
{
	if (event == SUBXACT_EVENT_PRE_COMMIT_SUB || event == SUBXACT_EVENT_ABORT_SUB)
		finish_buffers(
			(Selection){.subtransaction = subtransaction, .end_command = InvalidCommandId},
			event == SUBXACT_EVENT_ABORT_SUB);
}

void
sp_write_buffers_init(void)
{
	RegisterXactCallback(at_transaction_end, NULL);
	RegisterSubXactCallback(at_subtransaction_end, NULL);
}
