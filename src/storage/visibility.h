/* Which transactions' work a snapshot sees. */
#ifndef SNOWPRUNE_STORAGE_VISIBILITY_H
#define SNOWPRUNE_STORAGE_VISIBILITY_H

#include "utils/rel.h"
#include "utils/snapshot.h"

#include "storage/format.h"

/* How many of some rows. */
typedef enum Share
{
	SHARE_NONE,
	SHARE_SOME,
	SHARE_ALL
} Share;

typedef enum Outcome
{
	OUTCOME_RUNNING,
	OUTCOME_COMMITTED,
	OUTCOME_ABORTED
} Outcome;

static inline bool
sp_origins_equal(Origin left, Origin right)
{
	return left.xid == right.xid && left.command == right.command;
}

/* Programs compare xmin to notice updates, so as on heap it outlives freezing. */
static inline TransactionId
sp_shown_xmin(Origin origin)
{
	return origin.xid == FrozenTransactionId ? origin.command : origin.xid;
}

/* For a partition without row origins. */
static inline Origin
sp_entry_origin(const DirectoryEntry *entry)
{
	return (entry->flags & ENTRY_UNFROZEN) != 0 ? entry->created : (Origin){FrozenTransactionId, 0};
}

extern Outcome sp_transaction_outcome(TransactionId xid);
extern bool sp_sees_insertion(Relation relation, Origin origin, Snapshot snapshot);
extern bool sp_sees_deletion(Relation relation, Origin origin, Snapshot snapshot);
extern bool sp_sees_entry(const DirectoryEntry *entry, Snapshot snapshot);
extern bool sp_sees_whole_entry(Relation relation, const DirectoryEntry *entry, Snapshot snapshot);
extern FullTransactionId sp_full_transaction_id(TransactionId xid);
extern Snapshot sp_snapshot_of_needed_rows(SnapshotData *snapshot, Relation relation);
extern TransactionId sp_limit_to_snapshots(Relation relation, TransactionId horizon);

#endif
