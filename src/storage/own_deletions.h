/*
 * The rows that this transaction has deleted lately. Index entries of a row that it updates again
 * and again pile up until it ends, and each lookup meets them all; this dismisses them quickly.
 */
#ifndef SNOWPRUNE_STORAGE_OWN_DELETIONS_H
#define SNOWPRUNE_STORAGE_OWN_DELETIONS_H

#include "utils/rel.h"
#include "utils/snapshot.h"

#include "storage/format.h"

extern void sp_own_deletions_init(void);
extern void sp_note_own_deletion(Relation relation, RowNumber row, CommandId command);
extern bool sp_sees_own_deletion(Relation relation, RowNumber row, Snapshot snapshot);
extern void sp_forget_own_deletions(void);

#endif
