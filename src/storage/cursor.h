/* Walking one version of the directory, and passing over whatever a filter rules out. */
#ifndef SNOWPRUNE_STORAGE_CURSOR_H
#define SNOWPRUNE_STORAGE_CURSOR_H

#include "access/sdir.h"

#include "storage/layout.h"
#include "storage/metapage.h"

typedef struct DirectoryCursor DirectoryCursor;

/* Called for groups and partitions. False passes over the entry and all in it. */
typedef bool (*EntryFilter)(DirectoryCursor *cursor, const DirectoryEntry *entry, void *argument);

typedef struct CursorFrame
{
	MemoryContext memory;
	DirectoryEntry group; /* whose members these are; zero for the root */
	bool admitted;		  /* the filter need not see the group again */
	int count;
	const DirectoryEntry *entries;
	struct Strip **strips; /* by column */
} CursorFrame;

struct DirectoryCursor
{
	Layout *layout;
	const Metapage *meta;
	MemoryContext memory;
	CursorFrame frames[DIRECTORY_LEVELS];

	/* The entry being filtered, or the last one found. */
	CursorFrame *frame;
	int index;

	/* Partitions are numbered from zero in this version, with the open staging run last. */
	int64 ordinal;
	int64 partition_count;
};

extern void sp_cursor_init(DirectoryCursor *cursor, Layout *layout, const Metapage *meta);
extern void sp_cursor_restart(DirectoryCursor *cursor);
extern const DirectoryEntry *sp_cursor_seek(DirectoryCursor *cursor, int64 ordinal,
											ScanDirection direction, EntryFilter filter,
											void *argument);
extern const DirectoryEntry *sp_cursor_next(DirectoryCursor *cursor, EntryFilter filter,
											void *argument);
extern const Zone *sp_cursor_zone(DirectoryCursor *cursor, int column);

#endif
