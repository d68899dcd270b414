/* Writing and reading the values of a staged row. */
#include "compat.h"

#include "port/pg_bitutils.h"

#include "encoding/row_format.h"
#include "encoding/value_block.h"

void
sp_write_row(ByteBuffer *output, const ColumnBuffer *columns, int column_count, int row)
{
	int cell = WORDS_FOR_ROWS(column_count);
	Size word_count = cell;

	for (int column = 0; column < column_count; column++)
		word_count += sp_bit_test(columns[column].present, row);

	Size start = sp_buffer_append_zeros(output, word_count * sizeof(uint64));

	for (int column = 0; column < column_count; column++)
	{
		const ColumnType *type = columns[column].type;
		Datum value = columns[column].values[row];

		if (!sp_bit_test(columns[column].present, row))
			continue;
		if (!type->by_value)
			value = sp_buffer_append(output, DatumGetPointer(value), sp_value_size(type, value)) -
					start;

		uint64 *words = (uint64 *) (output->data + start);

		sp_bit_set(words, column);
		words[cell++] = value;
	}
}

/* A by-reference value points into the row. */
Datum
sp_row_value(const StoredRow *row, int column, const ColumnType *type, bool *is_null)
{
	Size cell = WORDS_FOR_ROWS(row->column_count);

	sp_check_stored(row->source, cell * sizeof(uint64) <= row->size, "A staged row is cut short.");
	*is_null = !sp_bit_test(row->words, column);
	if (*is_null)
		return 0;
	for (int word = 0; word < column / 64; word++)
		cell += pg_popcount64(row->words[word]);
	cell += pg_popcount64(row->words[column / 64] & ((UINT64CONST(1) << (column % 64)) - 1));
	sp_check_stored(row->source, cell < row->size / sizeof(uint64), "A staged row is cut short.");
	if (type->by_value)
		return row->words[cell];

	uint64 offset = Min(row->words[cell], row->size);
	const char *value = (const char *) row->words + offset;
	Size size =
		offset % STORED_ALIGNMENT == 0 ? sp_stored_value_size(type, value, row->size - offset) : 0;

	sp_check_stored(row->source, size > 0 && size <= row->size - offset,
					"A value extends past its staged row.");
	return PointerGetDatum(value);
}
