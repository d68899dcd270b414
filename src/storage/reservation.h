/* Reserving row numbers before they are given out. */
#ifndef SNOWPRUNE_STORAGE_RESERVATION_H
#define SNOWPRUNE_STORAGE_RESERVATION_H

#include "encoding/bytes.h"
#include "storage/metapage.h"

/* Numbers whose rows are still in their writer's memory. */
typedef struct Reservation
{
	RowNumber first_row;
	uint32 count;
	TransactionId xid;
} Reservation;

extern Reservation sp_reserve_rows(Relation relation, TransactionId xid, uint32 count,
								   const Reservation *latest);
extern void sp_release_reservation(Relation relation, const Reservation *reservation,
								   RowNumber first_unused);
extern void sp_drop_ended_reservations(Relation relation);
extern RowNumber sp_list_reservations(Relation relation, ByteBuffer *reservations);
extern TransactionId sp_reservation_holder(Relation relation, RowNumber row);
extern RowNumber sp_next_row_number(Relation relation);
extern List *sp_reservation_blocks(Relation relation);

#endif
