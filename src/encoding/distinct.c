/*
 * Numbering distinct values with a small open-addressing table. The server's simplehash and
 * hash_bytes would take more time here than the rest of a load's encoding.
 */
#include "compat.h"

#include "common/pg_prng.h"
#include "port/pg_bitutils.h"

#include "encoding/distinct.h"

/* A slot holds an entry's number plus one, below some bits of its hash. */
#define ENTRY_BITS 17
#define ENTRY_MASK ((1U << ENTRY_BITS) - 1)

/* A bitmap of the key range is used while it takes at most this many bits a row. */
#define BITMAP_BITS_PER_ROW 128

typedef struct Table
{
	uint32 *slots;
	uint32 mask;
	uint64 seed; /* random, so that no data is slow every time; results do not depend on it */
} Table;

static inline uint64
mix(uint64 word)
{
	uint128 product = (uint128) word * UINT64CONST(0x9E3779B97F4A7C15);

	return (uint64) product ^ (uint64) (product >> 64);
}

static inline uint64
load_word(const char *bytes)
{
	uint64 word;

	memcpy(&word, bytes, sizeof(word));
	return word;
}

static inline uint64
hash_value(const char *bytes, Size size, uint64 seed)
{
	uint64 hash = seed;

	if (size < sizeof(uint64))
	{
		uint64 word = 0;

		for (Size index = 0; index < size; index++)
			word = word << 8 | (uint8) bytes[index];
		return mix(word ^ seed);
	}
	for (Size index = 0; index + sizeof(uint64) < size; index += sizeof(uint64))
		hash = mix(hash ^ load_word(bytes + index));
	return mix(hash ^ load_word(bytes + size - sizeof(uint64)));
}

static Table
start(Distinct *distinct, int count)
{
	uint32 size = pg_nextpower2_32(4 * count);

	*distinct = (Distinct){0, palloc(count * sizeof(int64)), palloc(count * sizeof(int64))};
	return (Table){palloc0(size * sizeof(uint32)), size - 1, pg_prng_uint64(&pg_global_prng_state)};
}

/* With size zero the entry is a key; otherwise it points to that many bytes. */
static pg_attribute_always_inline int64
find_or_add(const Table *table, Distinct *distinct, int64 entry, uint64 hash,
			const ColumnType *type, Size size)
{
	uint32 tag = (uint32) (hash >> 32) & ~ENTRY_MASK;

	for (uint32 place = hash & table->mask;; place = (place + 1) & table->mask)
	{
		uint32 slot = table->slots[place];

		if (slot == 0)
		{
			distinct->entries[distinct->count++] = entry;
			table->slots[place] = tag | distinct->count;
			return distinct->count - 1;
		}
		if ((slot & ~ENTRY_MASK) != tag)
			continue;

		int64 known = distinct->entries[(slot & ENTRY_MASK) - 1];

		if (size == 0 ? known == entry
					  : sp_value_size(type, known) == size &&
							memcmp(DatumGetPointer(known), DatumGetPointer(entry), size) == 0)
			return (slot & ENTRY_MASK) - 1;
	}
}

Distinct
sp_distinct_keys(const int64 *keys, int count)
{
	Distinct distinct;
	Table table = start(&distinct, count);

	for (int row = 0; row < count; row++)
		distinct.codes[row] =
			find_or_add(&table, &distinct, keys[row], mix(keys[row] ^ table.seed), NULL, 0);
	pfree(table.slots);
	return distinct;
}

/* A NULL row repeats the code before it, which keeps runs whole. */
Distinct
sp_distinct_values(const ColumnBuffer *column, int count)
{
	Distinct distinct;
	Table table = start(&distinct, count);
	int64 code = 0;

	for (int row = 0; row < count; row++)
	{
		Datum value = column->values[row];

		if (value != 0)
		{
			Size size = sp_value_size(column->type, value);

			code = find_or_add(&table, &distinct, (int64) value,
							   hash_value(DatumGetPointer(value), size, table.seed), column->type,
							   size);
		}
		distinct.codes[row] = code;
	}
	pfree(table.slots);
	return distinct;
}

int
sp_count_distinct_keys(const int64 *keys, int count, int64 low, int64 high)
{
	uint64 span = (uint64) high - (uint64) low;
	int changes = 0;
	int row = 1;

	for (; row < count && keys[row] >= keys[row - 1]; row++)
		changes += keys[row] != keys[row - 1];
	if (row == count)
		return changes + 1;
	if (span / BITMAP_BITS_PER_ROW >= (uint64) count)
		return sp_distinct_keys(keys, count).count;

	Size size = (span / 64 + 1) * sizeof(uint64);
	uint64 *seen = palloc0(size);
	int distinct = 0;

	for (row = 0; row < count; row++)
	{
		uint32 bit = (uint32) ((uint64) keys[row] - (uint64) low);

		distinct += !sp_bit_test(seen, bit);
		sp_bit_set(seen, bit);
	}
	pfree(seen);
	return distinct;
}
