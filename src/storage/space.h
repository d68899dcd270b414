/* Allocating and freeing pages, as part of a change. */
#ifndef SNOWPRUNE_STORAGE_SPACE_H
#define SNOWPRUNE_STORAGE_SPACE_H

#include "storage/metapage.h"

extern Extent sp_space_allocate(Change *change, uint64 page_count);
extern void sp_space_release(Change *change, Extent extent);
extern void sp_space_load(Change *change);
extern void sp_space_save(Change *change);
extern BlockNumber sp_space_end_of_use(Change *change);
extern void sp_space_evict_readers(Relation relation, const FreeExtent *free);
extern void sp_space_forget_readers(Change *change);
extern void sp_space_trim(Change *change);
extern bool sp_stamp_has_passed(Relation relation, FullTransactionId stamp);

#endif
