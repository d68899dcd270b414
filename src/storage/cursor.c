/* Walking the directory. One group of each level is in memory, with the zones asked for so far. */
#include "compat.h"

#include "utils/memutils.h"

#include "storage/cursor.h"
#include "storage/directory.h"
#include "storage/node.h"

/* One column's zones in a frame. Index zero is the group's own, as on disk. */
typedef struct Strip
{
	bool *loaded;
	Zone zones[FLEXIBLE_ARRAY_MEMBER];
} Strip;

typedef struct Search
{
	int64 ordinal;
	bool forward;
	EntryFilter filter;
	void *argument;
} Search;

/* The metapage must outlive the cursor, whose memory comes from the current context. */
void
sp_cursor_init(DirectoryCursor *cursor, Layout *layout, const Metapage *meta)
{
	DirectoryEntry *entries = palloc((meta->root_count + 1) * sizeof(DirectoryEntry));
	int count = (int) meta->root_count;

	memcpy(entries, meta->root, count * sizeof(DirectoryEntry));
	if (meta->staging.row_count > 0)
		entries[count++] = meta->staging;

	*cursor = (DirectoryCursor){
		.layout = layout, .meta = meta, .memory = CurrentMemoryContext, .ordinal = -1};
	cursor->frames[0] =
		(CursorFrame){.memory = CurrentMemoryContext, .count = count, .entries = entries};
	for (int index = 0; index < count; index++)
		cursor->partition_count += sp_entry_partition_count(&entries[index]);
}

/* Go back to the start, as for a filter that may now answer differently. */
void
sp_cursor_restart(DirectoryCursor *cursor)
{
	cursor->ordinal = -1;
	for (int depth = 0; depth < DIRECTORY_LEVELS; depth++)
		cursor->frames[depth].admitted = false;
}

static bool
holds_group(const CursorFrame *frame, const DirectoryEntry *group)
{
	return frame->group.data.start == group->data.start && frame->group.level == group->level;
}

static void
load_frame(DirectoryCursor *cursor, CursorFrame *frame, const DirectoryEntry *group)
{
	MemoryContext memory = frame->memory;

	if (memory == NULL)
		memory =
			AllocSetContextCreate(cursor->memory, "snowprune directory", ALLOCSET_DEFAULT_SIZES);
	*frame = (CursorFrame){.memory = memory};
	MemoryContextReset(memory);

	MemoryContext caller = MemoryContextSwitchTo(memory);

	frame->entries =
		sp_directory_read_group(cursor->layout->relation, cursor->meta, group, &frame->count);
	frame->group = *group;
	MemoryContextSwitchTo(caller);
}

/* edge is the ordinal at which the frame starts, or going backwards the one after its end. */
static const DirectoryEntry *
search_frame(DirectoryCursor *cursor, CursorFrame *frame, int64 edge, const Search *search)
{
	CHECK_FOR_INTERRUPTS();
	for (int step = 0; step < frame->count; step++)
	{
		int index = search->forward ? step : frame->count - 1 - step;
		const DirectoryEntry *entry = &frame->entries[index];
		int64 near_edge = edge;

		edge += (search->forward ? 1 : -1) * (int64) sp_entry_partition_count(entry);
		if (search->forward ? edge <= search->ordinal : edge > search->ordinal)
			continue;

		bool is_loaded = entry->level > 0 && holds_group(frame + 1, entry);

		cursor->frame = frame;
		cursor->index = index;
		if (search->filter != NULL && !(is_loaded && frame[1].admitted) &&
			!search->filter(cursor, entry, search->argument))
			continue;
		if (entry->level == 0)
		{
			cursor->ordinal = Min(near_edge, edge);
			return entry;
		}

		if (!is_loaded)
			load_frame(cursor, frame + 1, entry);
		frame[1].admitted = true;

		const DirectoryEntry *found = search_frame(cursor, frame + 1, near_edge, search);

		if (found != NULL)
			return found;
	}
	return NULL;
}

/*
 * The nearest partition, from this ordinal on, that the filter admits; NULL if there is none. The
 * entry lasts until the cursor moves.
 */
const DirectoryEntry *
sp_cursor_seek(DirectoryCursor *cursor, int64 ordinal, ScanDirection direction, EntryFilter filter,
			   void *argument)
{
	Search search = {ordinal, !ScanDirectionIsBackward(direction), filter, argument};

	return search_frame(cursor, cursor->frames, search.forward ? 0 : cursor->partition_count,
						&search);
}

const DirectoryEntry *
sp_cursor_next(DirectoryCursor *cursor, EntryFilter filter, void *argument)
{
	return sp_cursor_seek(cursor, cursor->ordinal + 1, ForwardScanDirection, filter, argument);
}

static Strip *
load_strip(DirectoryCursor *cursor, CursorFrame *frame, int column)
{
	Strip *strip = palloc(offsetof(Strip, zones) + (1 + frame->count) * sizeof(Zone));

	strip->loaded = palloc0(frame->count * sizeof(bool));
	if (frame != cursor->frames)
		sp_node_read_zones(cursor->layout, &frame->group, column, strip->zones, 1 + frame->count);
	return strip;
}

/* A column's zone in the current entry. It lasts until the cursor moves. */
const Zone *
sp_cursor_zone(DirectoryCursor *cursor, int column)
{
	CursorFrame *frame = cursor->frame;
	const DirectoryEntry *entry = &frame->entries[cursor->index];
	MemoryContext caller = MemoryContextSwitchTo(frame->memory);

	if (frame->strips == NULL)
		frame->strips = palloc0(cursor->layout->descriptor->natts * sizeof(Strip *));
	if (frame->strips[column] == NULL)
		frame->strips[column] = load_strip(cursor, frame, column);

	Strip *strip = frame->strips[column];
	Zone *zone = &strip->zones[1 + cursor->index];

	if (!strip->loaded[cursor->index])
	{
		if (column >= entry->column_count)
			sp_layout_missing_zone(cursor->layout, column, (int64) entry->row_count, zone);
		else if (frame == cursor->frames)
			sp_node_read_zones(cursor->layout, entry, column, zone, 1);
		strip->loaded[cursor->index] = true;
	}
	MemoryContextSwitchTo(caller);
	return zone;
}
