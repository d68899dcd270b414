/* Reading and changing the marks of a locked range. */
#ifndef SNOWPRUNE_STORAGE_MARKS_H
#define SNOWPRUNE_STORAGE_MARKS_H

#include "storage/mark_map.h"

#define ALL_WORDS (-1)

/* Copies, which last until the process next collects any. */
typedef struct Marks
{
	const Mark *items;
	int count;
	uint64 dead; /* which of the rows asked for are dead; for one word only */
} Marks;

#define foreach_mark(mark, marks) \
	for (const Mark *mark = (marks).items; mark < (marks).items + (marks).count; mark++)

extern Marks sp_range_collect(const MarkRange *range, int word, uint64 rows);
extern Marks sp_row_marks(Relation relation, MarkRoot root, RowNumber row);

/* These need the exclusive lock. */
extern bool sp_range_add(MarkRange *range, const Mark *mark, const Mark *obsolete);
extern void sp_range_tidy(MarkRange *range, TransactionId oldest_xmin);
extern void sp_range_set_idle(MarkRange *range);

extern void sp_put_mark(Relation relation, RowNumber row, const Mark *mark);
extern void sp_end_speculation(Relation relation, RowNumber row, const Mark *mark, bool succeeded);

#endif
