/* Changing the directory: a tree of immutable groups whose root is in the metapage. */
#ifndef SNOWPRUNE_STORAGE_DIRECTORY_H
#define SNOWPRUNE_STORAGE_DIRECTORY_H

#include "nodes/pg_list.h"

#include "storage/metapage.h"

typedef struct DirectoryEditor
{
	/* Whether a partition, or anything in a group, may need to change. */
	bool (*concerns)(struct DirectoryEditor *editor, const DirectoryEntry *entry);

	/*
	 * The entries to stand in a partition's place: perhaps none, or just the same pointer. It
	 * releases the pages that they no longer use.
	 */
	List *(*replace)(struct DirectoryEditor *editor, Change *change, DirectoryEntry *entry);
} DirectoryEditor;

extern void sp_directory_append(Change *change, const DirectoryEntry *entry);
extern bool sp_directory_edit(Change *change, DirectoryEditor *editor);
extern DirectoryEntry *sp_directory_read_group(Relation relation, const Metapage *meta,
											   const DirectoryEntry *group, int *count);
extern DirectoryEntry sp_directory_summarise(const List *members);

#endif
