/* One bit for each row of a vector. Bits past the vector's last row are always clear. */
#ifndef SNOWPRUNE_VECTOR_ROW_MASK_H
#define SNOWPRUNE_VECTOR_ROW_MASK_H

#define VECTOR_ROWS 1024
#define MASK_WORDS (VECTOR_ROWS / 64)

#define WORDS_FOR_ROWS(rows) (((rows) + 63) / 64)
#define VECTORS_FOR_ROWS(rows) (((rows) + VECTOR_ROWS - 1) / VECTOR_ROWS)

typedef struct RowMask
{
	uint64 words[MASK_WORDS];
} RowMask;

static inline int
sp_rows_in_vector(int row_count, int vector_number)
{
	return Min(VECTOR_ROWS, row_count - vector_number * VECTOR_ROWS);
}

static inline bool
sp_bit_test(const uint64 *words, uint32 bit)
{
	return (words[bit / 64] >> (bit % 64)) & 1;
}

static inline void
sp_bit_set(uint64 *words, uint32 bit)
{
	words[bit / 64] |= UINT64CONST(1) << (bit % 64);
}

static inline void
sp_bit_clear(uint64 *words, uint32 bit)
{
	words[bit / 64] &= ~(UINT64CONST(1) << (bit % 64));
}

/* Set the first count rows and clear the rest. */
static inline void
sp_mask_fill(RowMask *mask, int count)
{
	memset(mask, count == VECTOR_ROWS ? 0xFF : 0, sizeof(RowMask));
	if (count == VECTOR_ROWS)
		return;
	memset(mask, 0xFF, (count / 64) * sizeof(uint64));
	mask->words[count / 64] = (UINT64CONST(1) << (count % 64)) - 1;
}

static inline void
sp_mask_intersect(RowMask *mask, const RowMask *other)
{
	for (int word = 0; word < MASK_WORDS; word++)
		mask->words[word] &= other->words[word];
}

static inline void
sp_mask_subtract(RowMask *mask, const RowMask *other)
{
	for (int word = 0; word < MASK_WORDS; word++)
		mask->words[word] &= ~other->words[word];
}

static inline bool
sp_mask_is_empty(const RowMask *mask)
{
	uint64 any = 0;

	for (int word = 0; word < MASK_WORDS; word++)
		any |= mask->words[word];
	return any == 0;
}

/* List the set rows in order; return how many. */
static inline int
sp_mask_rows(const RowMask *mask, uint16 *rows)
{
	int count = 0;

	for (int word = 0; word < MASK_WORDS; word++)
		for (uint64 bits = mask->words[word]; bits != 0; bits &= bits - 1)
			rows[count++] = word * 64 + __builtin_ctzll(bits);
	return count;
}

#endif
