/* Storing and consulting the origins of a partition's rows. */
#include "compat.h"

#include "storage/page.h"
#include "storage/row_origins.h"
#include "storage/side_data.h"
#include "vector/row_mask.h"

/* Give an entry these origins, which are in order of position, and set its flags to match. */
void
sp_origins_store(Change *change, DirectoryEntry *entry, const OriginRun *runs, int count)
{
	ByteBuffer section = {0};
	OriginRun *committed = palloc(count * sizeof(OriginRun));

	sp_buffer_append_zeros(&section, offsetof(RowOrigins, runs) + count * sizeof(OriginRun));

	RowOrigins *origins = (RowOrigins *) section.data;

	entry->flags &= ~(ENTRY_ROW_ORIGINS | ENTRY_UNFROZEN);
	if ((entry->flags & ENTRY_SHADOW) == 0)
		entry->created = (Origin){FrozenTransactionId, 0};
	for (const OriginRun *run = runs; run < runs + count; run++)
	{
		TransactionId xid = run->origin.xid;

		if (xid == FrozenTransactionId)
			continue;
		entry->flags |= ENTRY_ROW_ORIGINS | (TransactionIdIsValid(xid) ? ENTRY_UNFROZEN : 0);
		if (sp_transaction_outcome(xid) != OUTCOME_COMMITTED)
		{
			origins->runs[origins->open_count++] = *run;
			continue;
		}
		committed[origins->committed_count++] = *run;
		if (TransactionIdFollows(xid, origins->newest_committed))
			origins->newest_committed = xid;
	}
	memcpy(origins->runs + origins->open_count, committed,
		   origins->committed_count * sizeof(OriginRun));

	section.length = (entry->flags & ENTRY_ROW_ORIGINS) == 0
						 ? 0
						 : offsetof(RowOrigins, runs) +
							   (origins->open_count + origins->committed_count) * sizeof(OriginRun);
	sp_side_replace(change, entry, SIDE_ROW_ORIGINS, &section);
	pfree(section.data);
	pfree(committed);
}

RowOrigins *
sp_origins_read(Relation relation, const DirectoryEntry *entry)
{
	ByteBuffer section = sp_side_read(relation, entry, SIDE_ROW_ORIGINS);
	RowOrigins *origins = (RowOrigins *) section.data;
	bool is_sound = section.length >= offsetof(RowOrigins, runs);
	uint64 count = is_sound ? (uint64) origins->open_count + origins->committed_count : 0;

	is_sound &= offsetof(RowOrigins, runs) + count * sizeof(OriginRun) <= section.length;
	for (uint64 index = 0; index < count && is_sound; index++)
		is_sound = origins->runs[index].first <= origins->runs[index].last &&
				   origins->runs[index].last < entry->row_count;
	if (!is_sound)
		sp_report_metadata_damage(relation, "The origins of a partition's rows are invalid.");
	return origins;
}

static int
compare_positions(const void *left, const void *right)
{
	return ((const OriginRun *) left)->first - ((const OriginRun *) right)->first;
}

/* A copy of both lists as one. */
OriginRun *
sp_origins_in_order(const RowOrigins *origins, int *count)
{
	*count = (int) (origins->open_count + origins->committed_count);

	OriginRun *runs = palloc(*count * sizeof(OriginRun));

	memcpy(runs, origins->runs, *count * sizeof(OriginRun));
	qsort(runs, *count, sizeof(OriginRun), compare_positions);
	return runs;
}

static int
compare_to_run(const void *position, const void *element)
{
	const OriginRun *run = element;

	return (*(const int *) position > run->last) - (*(const int *) position < run->first);
}

Origin
sp_origin_at(const RowOrigins *origins, int position)
{
	const OriginRun *run =
		bsearch(&position, origins->runs, origins->open_count, sizeof(OriginRun), compare_to_run);

	if (run == NULL)
		run = bsearch(&position, origins->runs + origins->open_count, origins->committed_count,
					  sizeof(OriginRun), compare_to_run);
	return run != NULL ? run->origin : (Origin){FrozenTransactionId, 0};
}

/* Clear the bits of the rows whose insertion the snapshot does not see; return how many. */
int
sp_origins_hide_unseen(const RowOrigins *origins, Relation relation, Snapshot snapshot,
					   uint64 *rows)
{
	bool sees_committed = snapshot->snapshot_type != SNAPSHOT_MVCC ||
						  TransactionIdPrecedes(origins->newest_committed, snapshot->xmin);
	uint32 count = origins->open_count + (sees_committed ? 0 : origins->committed_count);
	int hidden = 0;

	for (const OriginRun *run = origins->runs; run < origins->runs + count; run++)
		if (!sp_sees_insertion(relation, run->origin, snapshot))
			for (int position = run->first; position <= run->last; position++, hidden++)
				sp_bit_clear(rows, position);
	return hidden;
}
