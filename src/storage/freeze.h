/* Settling the transactions that the directory names. */
#ifndef SNOWPRUNE_STORAGE_FREEZE_H
#define SNOWPRUNE_STORAGE_FREEZE_H

#include "utils/rel.h"

extern void sp_freeze(Relation relation, TransactionId oldest_xmin);
extern TransactionId sp_choose_frozen_xid(Relation relation, TransactionId oldest_xmin);

#endif
