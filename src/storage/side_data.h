/* Side data: sections attached to a partition, which can be replaced without touching its bytes. */
#ifndef SNOWPRUNE_STORAGE_SIDE_DATA_H
#define SNOWPRUNE_STORAGE_SIDE_DATA_H

#include "storage/blob.h"

/* Stored on disk. Readers pass over kinds that they do not know. */
typedef enum SideKind
{
	SIDE_ROW_ORIGINS = 1
} SideKind;

extern ByteBuffer sp_side_read(Relation relation, const DirectoryEntry *entry, SideKind kind);
extern void sp_side_replace(Change *change, DirectoryEntry *entry, SideKind kind,
							const ByteBuffer *section);

#endif
