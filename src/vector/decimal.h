/* Converting between numeric and integers scaled by a power of ten. */
#ifndef SNOWPRUNE_VECTOR_DECIMAL_H
#define SNOWPRUNE_VECTOR_DECIMAL_H

#define MAX_DECIMAL_SCALE 18

/* Holds the numeric of any 64-bit value. */
#define DECIMAL_KEY_SIZE 20

extern const int64 sp_powers_of_ten[MAX_DECIMAL_SCALE + 1];

extern bool sp_decimal_from_numeric(Datum numeric, int64 *scaled, int *scale);
extern Datum sp_decimal_to_numeric(int128 scaled, int scale);
extern Datum sp_decimal_write(void *target, int64 scaled, int scale);

#endif
