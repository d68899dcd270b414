/*
 * A claim looks at a row's marks and adds its own under one buffer lock. A row can hold any number
 * of marks, so there are no multixacts. Waiting is done with no buffer locked.
 */
#include "compat.h"

#include "access/xact.h"
#include "storage/lmgr.h"
#include "storage/procarray.h"

#include "storage/row_locks.h"
#include "storage/visibility.h"

/* What the marks on a row mean for a claim. */
typedef struct Assessment
{
	TM_Result result;	   /* TM_BeingModified if there is a blocker */
	TransactionId blocker; /* one of them */
	bool is_redundant;	   /* this transaction has as strong a lock */
	bool has_obsolete;
	Mark obsolete;
	List *key_sharers; /* the xids of other transactions */
} Assessment;

static LockTupleMode
strength_of(MarkKind kind)
{
	if (kind <= MARK_EXCLUSIVE)
		return (LockTupleMode) kind;
	return kind == MARK_UPDATE ? LockTupleNoKeyExclusive : LockTupleExclusive;
}

/* This sum reproduces the server's table of conflicts between row locks. */
static bool
conflicts(MarkKind left, MarkKind right)
{
	return strength_of(left) + strength_of(right) >= LockTupleExclusive;
}

static void
assess_own_mark(Assessment *assessment, Claim *claim, const Mark *mark)
{
	if (sp_mark_ends_row(mark))
	{
		claim->ending = *mark;
		assessment->result =
			mark->origin.command >= claim->command ? TM_SelfModified : TM_Invisible;
		return;
	}
	claim->was_locked = true;
	assessment->is_redundant |= claim->kind <= mark->kind;
}

static void
assess_foreign_mark(Assessment *assessment, Claim *claim, const Mark *mark)
{
	TransactionId xid = mark->origin.xid;
	bool is_running = TransactionIdIsInProgress(xid);

	if (!is_running && (!sp_mark_ends_row(mark) || !TransactionIdDidCommit(xid)))
	{
		assessment->has_obsolete = true;
		assessment->obsolete = *mark;
		return;
	}
	if (sp_mark_ends_row(mark))
		claim->ending = *mark;
	if (!conflicts(claim->kind, mark->kind))
	{
		if (mark->kind == MARK_KEY_SHARE && claim->kind == MARK_UPDATE)
			assessment->key_sharers = lappend_oid(assessment->key_sharers, xid);
	}
	else if (!is_running)
		assessment->result = mark->kind == MARK_DELETE ? TM_Deleted : TM_Updated;
	else if (!TransactionIdIsValid(assessment->blocker))
		assessment->blocker = xid;
}

static Assessment
assess(const MarkRange *range, Claim *claim)
{
	Marks marks = sp_range_collect(range, sp_row_word(claim->row), sp_row_bit(claim->row));
	Assessment assessment = {.result = marks.dead != 0 ? TM_Deleted : TM_Ok};

	claim->ending = (Mark){0};
	foreach_mark(mark, marks)
	{
		if (mark->kind == MARK_SPECULATIVE)
			continue;
		if (TransactionIdIsCurrentTransactionId(mark->origin.xid))
			assess_own_mark(&assessment, claim, mark);
		else
			assess_foreign_mark(&assessment, claim, mark);
	}
	if (assessment.result == TM_Ok && TransactionIdIsValid(assessment.blocker))
		assessment.result = TM_BeingModified;
	return assessment;
}

/* The place in the queue for a row, which keeps a stream of weaker locks from starving a claim. */
typedef struct Queue
{
	ItemPointerData tid;
	LOCKMODE mode;
	bool is_held;
} Queue;

static bool
join_queue(Relation relation, Queue *queue, LockWaitPolicy policy)
{
	if (policy == LockWaitBlock)
		LockTuple(relation, &queue->tid, queue->mode);
	else if (!sp_conditional_lock_tuple(relation, &queue->tid, queue->mode))
		return false;
	return queue->is_held = true;
}

/* Returns false if the claim is to be skipped. */
static bool
wait_for(Relation relation, const Claim *claim, TransactionId blocker, Queue *queue)
{
	XLTW_Oper operation = claim->kind <= MARK_EXCLUSIVE							   ? XLTW_Lock
						  : claim->kind == MARK_DELETE || claim->kind == MARK_MOVE ? XLTW_Delete
																				   : XLTW_Update;

	/* One that is strengthening its lock would deadlock with those queued for that lock. */
	if (queue->is_held || claim->was_locked || join_queue(relation, queue, claim->wait_policy))
	{
		if (claim->wait_policy == LockWaitBlock)
		{
			XactLockTableWait(blocker, relation, &queue->tid, operation);
			return true;
		}
		if (sp_conditional_transaction_wait(blocker))
			return true;
	}
	if (claim->wait_policy == LockWaitError)
		ereport(ERROR, errcode(ERRCODE_LOCK_NOT_AVAILABLE),
				errmsg("could not obtain lock on row in relation \"%s\"",
					   RelationGetRelationName(relation)));
	return false;
}

/* Nobody else can mark the successor before this transaction ends, but to share its key too. */
static void
pass_on_key_shares(Relation relation, const List *sharers, RowNumber successor)
{
	const ListCell *cell;

	foreach(cell, sharers)
	{
		Mark mark = sp_make_mark(successor, MARK_KEY_SHARE, (Origin){lfirst_oid(cell), 0}, 0);

		sp_put_mark(relation, successor, &mark);
	}
}

static TM_Result
claim_one_version(Relation relation, Claim *claim)
{
	static const LOCKMODE queue_modes[] = {AccessShareLock, RowShareLock, ExclusiveLock,
										   AccessExclusiveLock};
	Queue queue = {.mode = queue_modes[strength_of(claim->kind)]};
	Origin origin = {GetCurrentTransactionId(), claim->kind <= MARK_EXCLUSIVE ? 0 : claim->command};
	Mark mark = sp_make_mark(claim->row, claim->kind, origin, claim->successor);
	Assessment assessment;
	bool is_decided = false;

	sp_row_to_tid(claim->row, &queue.tid);
	while (!is_decided)
	{
		MarkRange range;

		sp_range_open_for_writing(&range, relation, claim->row / RANGE_ROWS);
		assessment = assess(&range, claim);
		if (assessment.result == TM_Ok && !assessment.is_redundant)
		{
			is_decided =
				sp_range_add(&range, &mark, assessment.has_obsolete ? &assessment.obsolete : NULL);
			continue;
		}
		sp_range_close(&range);
		is_decided = assessment.result != TM_BeingModified ||
					 !wait_for(relation, claim, assessment.blocker, &queue);
	}
	if (assessment.result == TM_Ok)
		pass_on_key_shares(relation, assessment.key_sharers, claim->successor);
	if (queue.is_held)
		UnlockTuple(relation, &queue.tid, queue.mode);
	list_free(assessment.key_sharers);
	return assessment.result;
}

/*
 * Returns TM_BeingModified for a claim that would have to wait and is to be skipped. Whether the
 * row's insertion is visible is the caller's business.
 *
 * A key share passes an update that keeps the key, and must then hold on the later versions too.
 */
TM_Result
sp_claim_row(Relation relation, Claim *claim)
{
	TM_Result result = claim_one_version(relation, claim);
	Claim later = *claim;

	while (result == TM_Ok && TransactionIdIsValid(later.ending.origin.xid))
	{
		TransactionId updater = later.ending.origin.xid;

		later = (Claim){.row = sp_mark_successor(&later.ending, sp_row_bit(later.row)),
						.kind = claim->kind,
						.command = claim->command,
						.wait_policy = claim->wait_policy};
		result = claim_one_version(relation, &later);
		if (result == TM_SelfModified || result == TM_Invisible ||
			sp_transaction_outcome(updater) == OUTCOME_ABORTED)
			return TM_Ok;
	}
	return result;
}

/*
 * Delete rows of one word in a single step, up to the first that has any mark. Stopping there
 * keeps to the order in which rows are claimed one by one, so it adds no deadlock. Returns the
 * rows deleted.
 */
uint64
sp_delete_unmarked(Relation relation, RowNumber first_row, uint64 rows, CommandId command)
{
	Mark mark =
		sp_make_mark(first_row, MARK_DELETE, (Origin){GetCurrentTransactionId(), command}, 0);
	MarkRange range;

	do
	{
		sp_range_open_for_writing(&range, relation, first_row / RANGE_ROWS);

		Marks marks = sp_range_collect(&range, mark.word, rows);
		uint64 taken = marks.dead;

		foreach_mark(other, marks)
			if (sp_transaction_outcome(other->origin.xid) != OUTCOME_ABORTED)
				taken |= other->rows & rows;
		mark.rows = rows & ((taken & -taken) - 1);
		if (mark.rows == 0)
		{
			sp_range_close(&range);
			break;
		}
	} while (!sp_range_add(&range, &mark, NULL));
	return mark.rows;
}
