/*
 * Reservations.
 *
 * They are logged, so that no number is given out twice, even across a crash. Each names its
 * transaction, for whoever meets a TID whose row is not stored yet. The first page's lock covers
 * the overflow pages too, which only hundreds of loaders at once need. It comes first in WAL records too,
 * so that replay locks pages in the order that readers do.
 */
#include "compat.h"

#include "storage/page.h"
#include "storage/reservation.h"
#include "storage/space.h"
#include "storage/visibility.h"

typedef struct ReservationHeader
{
	RowNumber next_row;		/* on the first page */
	BlockNumber next_block; /* on overflow pages; the metapage names the first */
	uint32 count;
} ReservationHeader;

#define PAGE_RESERVATIONS ((PAGE_PAYLOAD - sizeof(ReservationHeader)) / sizeof(Reservation))

typedef struct ReservationPage
{
	ReservationHeader header;
	Reservation entries[PAGE_RESERVATIONS];
} ReservationPage;

/* A walk over the pages, with the first and the current one locked. */
typedef struct Walk
{
	Relation relation;
	Buffer first;
	Buffer buffer;
	const ReservationPage *page;
	PageEdit edit;
} Walk;

static void
visit(Walk *walk, BlockNumber block)
{
	walk->buffer = sp_page_lock(walk->relation, block, BUFFER_LOCK_EXCLUSIVE);
	walk->page = (const ReservationPage *) sp_page_payload(walk->buffer);
	if (walk->page->header.count > PAGE_RESERVATIONS)
		sp_report_metadata_damage(walk->relation, "A page of reservations has an invalid count.");
}

static void
begin_walk(Walk *walk, Relation relation)
{
	walk->relation = relation;
	visit(walk, RESERVATION_BLOCK);
	walk->first = walk->buffer;
	sp_edit_begin(&walk->edit, relation);
}

/* Pages join the chain at its head, but never leave it. */
static bool
next_page(Walk *walk)
{
	BlockNumber block = walk->page->header.next_block;

	if (walk->buffer == walk->first)
		sp_page_read(walk->relation, METAPAGE_BLOCK, offsetof(Metapage, reservation_overflow),
					 sizeof(block), &block);
	if (block < FIXED_BLOCKS)
		return false;
	if (walk->buffer != walk->first)
		UnlockReleaseBuffer(walk->buffer);
	visit(walk, block);
	return true;
}

static void
end_walk(Walk *walk)
{
	sp_edit_finish(&walk->edit);
	if (walk->buffer != walk->first)
		UnlockReleaseBuffer(walk->buffer);
	UnlockReleaseBuffer(walk->first);
}

static RowNumber
next_row(const Walk *walk)
{
	return ((const ReservationHeader *) sp_page_payload(walk->first))->next_row;
}

static void
set_next_row(Walk *walk, RowNumber row)
{
	sp_edit_write(&walk->edit, walk->first, offsetof(ReservationHeader, next_row), &row,
				  sizeof(row));
}

static void
set_entry(Walk *walk, uint32 index, const Reservation *entry)
{
	sp_edit_write(&walk->edit, walk->buffer,
				  offsetof(ReservationPage, entries) + index * sizeof(Reservation), entry,
				  sizeof(Reservation));
}

static void
set_count(Walk *walk, uint32 count)
{
	sp_edit_write(&walk->edit, walk->buffer, offsetof(ReservationHeader, count), &count,
				  sizeof(count));
}

/* Move to the page that holds the reservation, and return its index there. */
static uint32
find_entry(Walk *walk, const Reservation *reservation)
{
	do
		for (uint32 index = 0; index < walk->page->header.count; index++)
			if (walk->page->entries[index].first_row == reservation->first_row)
				return index;
	while (next_page(walk));
	sp_report_metadata_damage(walk->relation, "A reservation has gone missing.");
}

static bool
add_entry(Walk *walk, const Reservation *reservation)
{
	while (walk->page->header.count == PAGE_RESERVATIONS)
		if (!next_page(walk))
			return false;
	set_entry(walk, walk->page->header.count, reservation);
	set_count(walk, walk->page->header.count + 1);
	return true;
}

/* Returns whether there was any. */
static bool
drop_ended(Relation relation)
{
	bool dropped = false;
	Walk walk;

	begin_walk(&walk, relation);
	do
	{
		ReservationPage kept = {.header = walk.page->header};

		kept.header.count = 0;
		for (uint32 index = 0; index < walk.page->header.count; index++)
			if (sp_transaction_outcome(walk.page->entries[index].xid) == OUTCOME_RUNNING)
				kept.entries[kept.header.count++] = walk.page->entries[index];
		dropped |= kept.header.count < walk.page->header.count;
		sp_edit_write_changes(&walk.edit, walk.buffer, 0, &kept,
							  sizeof(kept.header) + kept.header.count * sizeof(Reservation));
		sp_edit_finish(&walk.edit);
		sp_edit_begin(&walk.edit, relation);
	} while (next_page(&walk));
	end_walk(&walk);
	return dropped;
}

/* Forget the reservations that aborted transactions left behind. */
void
sp_drop_ended_reservations(Relation relation)
{
	if (sp_file_has_fixed_blocks(relation))
		drop_ended(relation);
}

static void
add_overflow_page(Relation relation)
{
	Change *change = palloc(sizeof(Change));

	sp_change_begin(change, relation);

	ReservationHeader header = {.next_block = change->meta.reservation_overflow};

	change->meta.reservation_overflow = sp_space_allocate(change, 1).start;
	sp_pages_replace(relation, change->meta.reservation_overflow, (const char *) &header,
					 sizeof(header));
	sp_change_commit(change);
	pfree(change);
}

/*
 * Reserve count more numbers. If nobody has reserved any since the caller's latest reservation,
 * the result is that one, extended.
 */
Reservation
sp_reserve_rows(Relation relation, TransactionId xid, uint32 count, const Reservation *latest)
{
	sp_ensure_fixed_blocks(relation);
	for (;;)
	{
		Walk walk;

		begin_walk(&walk, relation);

		Reservation reservation = {next_row(&walk), count, xid};
		bool recorded = true;

		if (reservation.first_row >= ROW_NUMBER_LIMIT - count)
			ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
					errmsg("table \"%s\" has run out of row numbers",
						   RelationGetRelationName(relation)),
					errhint("Run VACUUM FULL, which numbers the rows afresh."));
		set_next_row(&walk, reservation.first_row + count);
		if (latest != NULL && latest->first_row + latest->count == reservation.first_row)
		{
			reservation = (Reservation){latest->first_row, latest->count + count, xid};
			set_entry(&walk, find_entry(&walk, latest), &reservation);
		}
		else
			recorded = add_entry(&walk, &reservation);
		if (!recorded)
			sp_edit_begin(&walk.edit, relation);
		end_walk(&walk);

		if (recorded)
			return reservation;
		if (!drop_ended(relation))
			add_overflow_page(relation);
	}
}

/* Call once its rows are stored. Unused numbers go back, if no later ones are taken. */
void
sp_release_reservation(Relation relation, const Reservation *reservation, RowNumber first_unused)
{
	RowNumber end = reservation->first_row + reservation->count;
	Walk walk;

	begin_walk(&walk, relation);

	uint32 index = find_entry(&walk, reservation);
	uint32 last = walk.page->header.count - 1;

	if (first_unused < end && next_row(&walk) == end)
		set_next_row(&walk, Max(first_unused, reservation->first_row));
	if (index != last)
		set_entry(&walk, index, &walk.page->entries[last]);
	set_count(&walk, last);
	end_walk(&walk);
}

/* Append the reservations to a buffer; return the next number, as it was at that moment. */
RowNumber
sp_list_reservations(Relation relation, ByteBuffer *reservations)
{
	Walk walk;

	if (!sp_file_has_fixed_blocks(relation))
		return 0;
	begin_walk(&walk, relation);
	do
		sp_buffer_append(reservations, walk.page->entries,
						 walk.page->header.count * sizeof(Reservation));
	while (next_page(&walk));

	RowNumber end = next_row(&walk);

	end_walk(&walk);
	return end;
}

/* The transaction that has reserved a number, or an invalid id. */
TransactionId
sp_reservation_holder(Relation relation, RowNumber row)
{
	TransactionId holder = InvalidTransactionId;
	ByteBuffer list = {0};

	sp_list_reservations(relation, &list);
	for (Size index = 0; index < list.length / sizeof(Reservation); index++)
	{
		const Reservation *reservation = (const Reservation *) list.data + index;

		if (row - reservation->first_row < reservation->count)
			holder = reservation->xid;
	}
	if (list.data != NULL)
		pfree(list.data);
	return holder;
}

/* Every row's number is below this. */
RowNumber
sp_next_row_number(Relation relation)
{
	RowNumber row = 0;

	if (sp_file_has_fixed_blocks(relation))
		sp_page_read(relation, RESERVATION_BLOCK, offsetof(ReservationHeader, next_row),
					 sizeof(row), &row);
	return row;
}

/* The overflow pages, as a list of integers. */
List *
sp_reservation_blocks(Relation relation)
{
	List *blocks = NIL;
	Walk walk;

	if (!sp_file_has_fixed_blocks(relation))
		return NIL;
	begin_walk(&walk, relation);
	while (next_page(&walk))
		blocks = lappend_int(blocks, (int) BufferGetBlockNumber(walk.buffer));
	end_walk(&walk);
	return blocks;
}
