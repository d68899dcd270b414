/* What VACUUM does with free pages: giving them back, and zeroing them. */
#ifndef SNOWPRUNE_STORAGE_RECLAIM_H
#define SNOWPRUNE_STORAGE_RECLAIM_H

#include "utils/rel.h"

extern void sp_reclaim_free_pages(Relation relation, bool may_lock);
extern void sp_truncate_if_empty(Relation relation);

#endif
