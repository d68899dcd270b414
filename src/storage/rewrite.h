/*
 * Re-encoding the rows of some entries as new partitions. Rows keep their numbers and origins, so
 * indexes and row marks need no change, and no writer needs to know.
 */
#ifndef SNOWPRUNE_STORAGE_REWRITE_H
#define SNOWPRUNE_STORAGE_REWRITE_H

#include "storage/scan.h"

typedef struct Rewrite
{
	Relation relation;

	/* Rows that it sees as deleted are left out; so are aborted ones. */
	Snapshot deletions;

	/*
	 * If its xid is valid, the old partitions stay, for the snapshots that do not see this command,
	 * until VACUUM settles it. Otherwise they go at once.
	 */
	Origin command;
} Rewrite;

extern int64 sp_rewrite_neighbours(const Rewrite *rewrite, const List *entries);
extern DirectoryEntry *sp_copy_entry(const DirectoryEntry *entry);

#endif
