/* A small cache, in which a miss only means that the marks have to be read. */
#include "compat.h"

#include "access/xact.h"

#include "storage/mark_format.h"
#include "storage/own_deletions.h"

#define CACHED_WORDS 1024

typedef struct CachedWord
{
	uint64 epoch;
	RelFileLocator file;
	CommandId latest_command;
	uint64 word; /* the row number, divided by 64 */
	uint64 rows;
	uint64 latest_rows; /* those of them that the latest command deleted */
} CachedWord;

static CachedWord cache[CACHED_WORDS];
static uint64 epoch = 1;

static CachedWord *
place_for(Relation relation, RowNumber row)
{
	return &cache[(row / 64 + (uint64) RelationGetRelid(relation) * 257) % CACHED_WORDS];
}

static bool
holds(const CachedWord *cached, Relation relation, RowNumber row)
{
	return cached->epoch == epoch && cached->word == row / 64 &&
		   RelFileLocatorEquals(cached->file, sp_relation_locator(relation));
}

void
sp_note_own_deletion(Relation relation, RowNumber row, CommandId command)
{
	CachedWord *cached = place_for(relation, row);

	if (!holds(cached, relation, row))
		*cached = (CachedWord){epoch, sp_relation_locator(relation), command, row / 64};
	if (command > cached->latest_command)
	{
		cached->latest_command = command;
		cached->latest_rows = 0;
	}
	cached->rows |= sp_row_bit(row);
	cached->latest_rows |= command == cached->latest_command ? sp_row_bit(row) : 0;
}

/* False proves nothing. */
bool
sp_sees_own_deletion(Relation relation, RowNumber row, Snapshot snapshot)
{
	const CachedWord *cached = place_for(relation, row);

	if (!holds(cached, relation, row) || (cached->rows & sp_row_bit(row)) == 0)
		return false;
	if (snapshot->snapshot_type != SNAPSHOT_MVCC)
		return snapshot->snapshot_type == SNAPSHOT_DIRTY ||
			   snapshot->snapshot_type == SNAPSHOT_SELF;
	return cached->latest_command < snapshot->curcid ||
		   (cached->latest_command == snapshot->curcid &&
			(cached->latest_rows & sp_row_bit(row)) == 0);
}

void
sp_forget_own_deletions(void)
{
	epoch++;
}

static void
at_transaction_end(XactEvent event, void *argument)
{
	sp_forget_own_deletions();
}

static void
at_subtransaction_end(SubXactEvent event, SubTransactionId subtransaction, SubTransactionId parent,
					  void *argument)
{
	if (event == SUBXACT_EVENT_ABORT_SUB)
		sp_forget_own_deletions();
}

void
sp_own_deletions_init(void)
{
	RegisterXactCallback(at_transaction_end, NULL);
	RegisterSubXactCallback(at_subtransaction_end, NULL);
}
