/* Building partitions. An error at any point leaves the rows gathered so far intact. */
#include "compat.h"

#include "utils/memutils.h"

#include "encoding/chunk_writer.h"
#include "storage/builder.h"
#include "storage/node.h"

void
sp_builder_init(PartitionBuilder *builder, Layout *layout, int column_count, TableOptions options)
{
	*builder = (PartitionBuilder){
		.layout = layout,
		.options = options,
		.column_count = column_count,
		.columns = palloc(column_count * sizeof(ColumnBuffer)),
		.memory =
			AllocSetContextCreate(CurrentMemoryContext, "snowprune rows", ALLOCSET_DEFAULT_SIZES),
	};
	for (int column = 0; column < column_count; column++)
		builder->columns[column].type = &layout->types[column];
}

static void
grow(PartitionBuilder *builder)
{
	int old_capacity = builder->capacity;
	int capacity = old_capacity < VECTOR_ROWS ? Max(4, 4 * old_capacity) : 2 * old_capacity;

	for (int column = 0; column < builder->column_count; column++)
		sp_column_buffer_resize(&builder->columns[column], old_capacity, capacity);
	builder->rows = old_capacity == 0 ? palloc(capacity * sizeof(RowNumber))
									  : repalloc(builder->rows, capacity * sizeof(RowNumber));
	builder->origins = old_capacity == 0 ? palloc(capacity * sizeof(Origin))
										 : repalloc(builder->origins, capacity * sizeof(Origin));
	builder->capacity = capacity;
}

/* The builder must not be full. */
void
sp_builder_add(PartitionBuilder *builder, RowNumber row, Origin origin, const Datum *values,
			   const bool *nulls)
{
	MemoryContext caller = MemoryContextSwitchTo(builder->memory);
	int position = builder->row_count;
	Size bytes = 0;

	if (position == builder->capacity)
		grow(builder);
	for (int column = 0; column < builder->column_count; column++)
		bytes += sp_column_buffer_set(&builder->columns[column], position, values[column],
									  nulls[column]);
	builder->rows[position] = row;
	builder->origins[position] = origin;
	builder->bytes += bytes;
	builder->row_count++;
	MemoryContextSwitchTo(caller);
}

void
sp_builder_clear(PartitionBuilder *builder)
{
	builder->row_count = builder->capacity = 0;
	builder->bytes = 0;
	MemoryContextReset(builder->memory);
}

static int
compare_positions(const void *left, const void *right, void *rows)
{
	return sp_compare_row_numbers((const RowNumber *) rows + *(const int *) left,
								  (const RowNumber *) rows + *(const int *) right);
}

/* Row numbers, origins and Datums all take one word. */
static void
permute(void *array, const int *order, int count, uint64 *scratch)
{
	for (int position = 0; position < count; position++)
		memcpy(&scratch[position], (const uint64 *) array + order[position], sizeof(uint64));
	memcpy(array, scratch, count * sizeof(uint64));
}

/* Rows that several writers staged at once are out of order. */
static void
sort_rows(PartitionBuilder *builder)
{
	int count = builder->row_count;
	int sorted = 1;

	while (sorted < count && builder->rows[sorted - 1] < builder->rows[sorted])
		sorted++;
	if (sorted == count)
		return;

	int *order = palloc(count * sizeof(int));
	uint64 *scratch = palloc(count * sizeof(uint64));

	for (int position = 0; position < count; position++)
		order[position] = position;
	qsort_arg(order, count, sizeof(int), compare_positions, builder->rows);
	permute(builder->rows, order, count, scratch);
	permute(builder->origins, order, count, scratch);
	for (ColumnBuffer *column = builder->columns; column < builder->columns + builder->column_count;
		 column++)
	{
		permute(column->values, order, count, scratch);
		memset(scratch, 0, WORDS_FOR_ROWS(count) * sizeof(uint64));
		for (int position = 0; position < count; position++)
			if (sp_bit_test(column->present, order[position]))
				sp_bit_set(scratch, position);
		memcpy(column->present, scratch, WORDS_FOR_ROWS(count) * sizeof(uint64));
	}
	pfree(order);
	pfree(scratch);
}

static void
add_chunk(NodeWriter *writer, const PartitionBuilder *builder, int column,
		  const ColumnBuffer *values, Zone *zone)
{
	sp_node_column(writer, column)->chunk_start = writer->bytes.length;
	sp_write_chunk(&writer->bytes, values, builder->row_count, (AttrNumber) (column + 1),
				   builder->options.compression, zone);
	sp_node_column(writer, column)->chunk_end = writer->bytes.length;
}

static void
add_hidden_column(NodeWriter *writer, const PartitionBuilder *builder, int column, uint64 *values)
{
	Size size = WORDS_FOR_ROWS(builder->row_count) * sizeof(uint64);
	ColumnBuffer buffer = {.type = &sp_hidden_column_type,
						   .values = (Datum *) values,
						   .present = memset(palloc(size), 0xFF, size)};
	Zone zone;

	add_chunk(writer, builder, sp_stored_column(column, builder->column_count), &buffer, &zone);
}

static void
add_xmins(NodeWriter *writer, const PartitionBuilder *builder)
{
	uint64 *xmins = palloc(builder->row_count * sizeof(uint64));

	for (int position = 0; position < builder->row_count; position++)
		xmins[position] = sp_shown_xmin(builder->origins[position]);
	add_hidden_column(writer, builder, XMIN_COLUMN, xmins);
}

static bool
can_share_run(Origin left, Origin right)
{
	return left.xid == right.xid &&
		   (left.command == right.command || left.xid == FrozenTransactionId);
}

static OriginRun *
list_origin_runs(const PartitionBuilder *builder, int *count)
{
	OriginRun *runs = palloc(builder->row_count * sizeof(OriginRun));

	*count = 0;
	for (int position = 0; position < builder->row_count; position++)
		if (position > 0 &&
			can_share_run(builder->origins[position], builder->origins[position - 1]))
			runs[*count - 1].last = position;
		else
			runs[(*count)++] = (OriginRun){builder->origins[position], position, position};
	return runs;
}

/* The slow part, for which no lock is needed. The result is in the current memory context. */
EncodedPartition *
sp_builder_encode(PartitionBuilder *builder)
{
	EncodedPartition *partition = palloc(sizeof(EncodedPartition));
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "snowprune encoding", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = CurrentMemoryContext;
	NodeWriter writer;

	sort_rows(builder);
	partition->origins = list_origin_runs(builder, &partition->origin_count);
	partition->entry = (DirectoryEntry){
		.first_row = builder->rows[0],
		.last_row = builder->rows[builder->row_count - 1],
		.row_count = builder->row_count,
		.created = builder->origins[0],
		.column_count = builder->column_count,
		.flags = TransactionIdIsNormal(builder->origins[0].xid) ? ENTRY_UNFROZEN : 0,
	};

	sp_node_begin(&writer, builder->column_count + HIDDEN_COLUMNS);
	MemoryContextSwitchTo(scratch);
	for (int column = 0; column < builder->column_count; column++)
	{
		const ColumnType *type = sp_layout_type(builder->layout, column);
		Zone zone;

		add_chunk(&writer, builder, column, &builder->columns[column], &zone);
		sp_node_add_zones(&writer, column, type, &zone, 1);
		writer.raw_size += type->by_value ? (zone.row_count - zone.null_count) * type->length
										  : builder->columns[column].copied_size;
		MemoryContextReset(scratch);
	}
	if (!sp_entry_has_consecutive_rows(&partition->entry))
		add_hidden_column(&writer, builder, ROW_NUMBER_COLUMN, builder->rows);

	/* Otherwise the entry's own origin gives it, for good. */
	if (partition->origin_count > 1 || partition->entry.flags == 0 || builder->makes_shadows)
	{
		add_xmins(&writer, builder);
		partition->entry.flags |= ENTRY_XMIN_COLUMN;
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);

	sp_node_finish(&writer, NULL, 0);
	partition->bytes = writer.bytes;
	return partition;
}

/* Write the pages, and return the entry for the caller to put in the directory. */
DirectoryEntry *
sp_partition_store(Change *change, EncodedPartition *partition, uint32 id)
{
	DirectoryEntry *entry = &partition->entry;

	entry->id = id;
	entry->data = sp_blob_write(change, &partition->bytes);
	if (partition->origin_count > 1 || (entry->flags & ENTRY_SHADOW) != 0)
		sp_origins_store(change, entry, partition->origins, partition->origin_count);
	return entry;
}
