/* Locking, updating and deleting rows, with heap's rules for who waits for whom. */
#ifndef SNOWPRUNE_STORAGE_ROW_LOCKS_H
#define SNOWPRUNE_STORAGE_ROW_LOCKS_H

#include "access/tableam.h"

#include "storage/marks.h"

typedef struct Claim
{
	RowNumber row;
	MarkKind kind;
	CommandId command;
	RowNumber successor; /* for an update */
	LockWaitPolicy wait_policy;

	/* The mark that has ended the row, or is ending it, if the origin's xid is valid. */
	Mark ending;
	bool was_locked; /* by this transaction, already */
} Claim;

extern TM_Result sp_claim_row(Relation relation, Claim *claim);
extern uint64 sp_delete_unmarked(Relation relation, RowNumber first_row, uint64 rows,
								 CommandId command);

#endif
