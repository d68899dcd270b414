/* Sealing turns staged rows into partitions, under the same row numbers and origins. */
#ifndef SNOWPRUNE_STORAGE_SEAL_H
#define SNOWPRUNE_STORAGE_SEAL_H

#include "utils/rel.h"

extern int64 sp_seal_all(Relation relation);
extern void sp_seal_unless_busy(Relation relation);

#endif
