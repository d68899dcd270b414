/* Deleting whole batches in the scan, where nothing can tell that from deleting row by row. */
#ifndef SNOWPRUNE_EXEC_BULK_DELETE_H
#define SNOWPRUNE_EXEC_BULK_DELETE_H

#include "exec/scan_node.h"

extern void sp_consider_bulk_delete(ModifyTableState *statement);
extern void sp_bulk_delete(ScanNode *node);

#endif
