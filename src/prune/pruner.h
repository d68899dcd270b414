/* The one pruner, for groups of partitions, partitions and vectors alike. */
#ifndef SNOWPRUNE_PRUNE_PRUNER_H
#define SNOWPRUNE_PRUNE_PRUNER_H

#include "storage/cursor.h"
#include "storage/visibility.h"
#include "vector/predicate.h"

/* The zones of some rows. Each need last only until the next is asked for. */
typedef struct ZoneSource
{
	const Zone *(*zone)(void *argument, int column);
	void *argument;
} ZoneSource;

extern Share sp_prune(Predicate *predicate, ZoneSource zones);
extern ZoneSource sp_zones_at_cursor(DirectoryCursor *cursor);

#endif
