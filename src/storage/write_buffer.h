/* Inserted rows wait in memory until their command ends, or until they fill a partition. */
#ifndef SNOWPRUNE_STORAGE_WRITE_BUFFER_H
#define SNOWPRUNE_STORAGE_WRITE_BUFFER_H

#include "utils/rel.h"
#include "utils/snapshot.h"

#include "storage/builder.h"

typedef struct WriteBuffer WriteBuffer;

extern void sp_write_buffers_init(void);
extern void sp_expect_single_row(CommandId command);

/* The buffer lasts until something flushes it, so callers do not keep it. */
extern WriteBuffer *sp_write_buffer_for(Relation relation, CommandId command);
extern void sp_write_buffer_never_stage(WriteBuffer *buffer);
extern RowNumber sp_write_buffer_next_row(WriteBuffer *buffer, Relation relation);
extern void sp_write_buffer_note_update(WriteBuffer *buffer, RowNumber old_row);
extern void sp_write_buffer_stage_now(WriteBuffer *buffer, Relation relation);
extern RowNumber sp_write_buffer_add(WriteBuffer *buffer, Relation relation, Origin origin,
									 const Datum *values, const bool *nulls);
extern const PartitionBuilder *sp_find_buffered_row(Relation relation, RowNumber row,
													int *position);

extern void sp_flush_table(Relation relation);
extern void sp_flush_for_snapshot(Relation relation, Snapshot snapshot);
extern void sp_flush_commands_from(CommandId command);
extern void sp_flush_all(void);
extern void sp_discard_table_buffers(Relation relation);

#endif
