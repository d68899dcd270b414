/*
 * Changing the directory.
 *
 * The root works like a counter in base GROUP_SIZE: when a level overflows, its oldest entries
 * become one group of the next level. A change to an entry copies the groups above it.
 */
#include "compat.h"

#include "utils/memutils.h"

#include "storage/directory.h"
#include "storage/node.h"
#include "storage/page.h"
#include "storage/space.h"

DirectoryEntry *
sp_directory_read_group(Relation relation, const Metapage *meta, const DirectoryEntry *group,
						int *count)
{
	uint64 partition_count = 0;
	Blob blob;

	sp_node_open(&blob, relation, group);

	NodeHeader header = sp_node_read_header(&blob);
	DirectoryEntry *members = palloc(GROUP_SIZE * sizeof(DirectoryEntry));

	sp_check_stored(&blob.source, header.member_count <= GROUP_SIZE,
					"A group has an invalid size.");
	*count = (int) header.member_count;
	sp_source_read(&blob.source, header.members_offset, *count * sizeof(DirectoryEntry), members);
	for (int index = 0; index < *count; index++)
	{
		sp_check_entry(relation, meta, &members[index]);
		sp_check_stored(&blob.source, members[index].level + 1 == group->level,
						"A directory entry is at the wrong level.");
		partition_count += sp_entry_partition_count(&members[index]);
	}
	sp_check_stored(&blob.source, partition_count == group->partition_count,
					"A group miscounts its partitions.");
	return members;
}

/* The entry for a group of these members, but for its location. */
DirectoryEntry
sp_directory_summarise(const List *members)
{
	const DirectoryEntry *first = linitial(members);
	DirectoryEntry group = {
		.first_row = first->first_row, .level = first->level + 1, .created = first->created};
	bool is_uniform = true;
	const ListCell *cell;

	foreach(cell, members)
	{
		const DirectoryEntry *member = lfirst(cell);

		group.first_row = Min(group.first_row, member->first_row);
		group.last_row = Max(group.last_row, member->last_row);
		group.row_count += member->row_count;
		group.partition_count += sp_entry_partition_count(member);
		group.column_count = Max(group.column_count, member->column_count);
		group.flags |= member->flags & ~ENTRY_UNIFORM;
		group.created.command = Max(group.created.command, member->created.command);
		is_uniform &=
			sp_entry_has_one_origin(member) &&
			(member->flags & ENTRY_UNFROZEN) == (first->flags & ENTRY_UNFROZEN) &&
			((member->flags & ENTRY_UNFROZEN) == 0 || member->created.xid == first->created.xid);
	}
	if (is_uniform)
		group.flags |= ENTRY_UNIFORM;
	return group;
}

static void
add_strip(NodeWriter *writer, Layout *layout, const List *members, int column)
{
	const ColumnType *type = sp_layout_type(layout, column);
	Zone zones[1 + GROUP_SIZE];

	for (int index = 0; index < list_length(members); index++)
	{
		sp_node_read_zones(layout, list_nth(members, index), column, &zones[1 + index], 1);
		if (index == 0)
			zones[0] = zones[1];
		else
			sp_zone_merge(&zones[0], &zones[1 + index], type);
	}
	sp_node_add_zones(writer, column, type, zones, 1 + list_length(members));
}

static DirectoryEntry *
write_group(Change *change, const List *members)
{
	TupleDesc descriptor = RelationGetDescr(change->relation);
	DirectoryEntry *group = palloc(sizeof(DirectoryEntry));
	DirectoryEntry copies[GROUP_SIZE];
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "snowprune group", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	NodeWriter writer;
	Layout layout;

	*group = sp_directory_summarise(members);
	if (group->level == DIRECTORY_LEVELS)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("table \"%s\" has too many micro-partitions",
					   RelationGetRelationName(change->relation)),
				errhint("Raise partition_rows, and run VACUUM FULL."));

	sp_layout_init(&layout, change->relation, descriptor);
	sp_node_begin(&writer, group->column_count);
	for (int column = 0; column < group->column_count; column++)
	{
		/* Only rows that were rolled back with their ADD COLUMN have more columns than the table. */
		Zone unknown[1 + GROUP_SIZE] = {0};

		if (column < descriptor->natts)
			add_strip(&writer, &layout, members, column);
		else
			sp_node_add_zones(&writer, column, NULL, unknown, 1 + list_length(members));
	}
	for (int index = 0; index < list_length(members); index++)
		copies[index] = *(const DirectoryEntry *) list_nth(members, index);
	sp_node_finish(&writer, copies, list_length(members));

	MemoryContextSwitchTo(caller);
	group->data = sp_blob_write(change, &writer.bytes);
	MemoryContextDelete(memory);
	return group;
}

static List *
slice(const List *entries, int first, int count)
{
	List *part = NIL;

	for (int index = first; index < Min(first + count, list_length(entries)); index++)
		part = lappend(part, list_nth(entries, index));
	return part;
}

static List *
list_entries(DirectoryEntry *entries, int count)
{
	List *list = NIL;

	for (int index = 0; index < count; index++)
		list = lappend(list, &entries[index]);
	return list;
}

/* Make these entries the root, grouping those of any level that has too many. */
static void
set_root(Change *change, const List *entries)
{
	Metapage *meta = &change->meta;
	DirectoryEntry *root = palloc(sizeof(meta->root));
	List *levels[DIRECTORY_LEVELS + 1] = {0};
	const ListCell *cell;
	uint32 count = 0;

	foreach(cell, entries)
	{
		int level = ((const DirectoryEntry *) lfirst(cell))->level;

		levels[level] = lappend(levels[level], lfirst(cell));
	}
	for (int level = 0; level < DIRECTORY_LEVELS; level++)
	{
		int first = 0;

		for (; list_length(levels[level]) - first > GROUP_SIZE; first += GROUP_SIZE)
			levels[level + 1] = lappend(
				levels[level + 1], write_group(change, slice(levels[level], first, GROUP_SIZE)));
		levels[level] = list_copy_tail(levels[level], first);
	}
	for (int level = DIRECTORY_LEVELS - 1; level >= 0; level--)
		foreach(cell, levels[level])
			root[count++] = *(const DirectoryEntry *) lfirst(cell);

	memcpy(meta->root, root, count * sizeof(DirectoryEntry));
	meta->root_count = count;
	meta->directory_version++;
	pfree(root);
}

void
sp_directory_append(Change *change, const DirectoryEntry *entry)
{
	DirectoryEntry copy = *entry;

	set_root(change,
			 lappend(list_entries(change->meta.root, (int) change->meta.root_count), &copy));
}

static bool edit_entries(Change *change, DirectoryEditor *editor, List **entries);

static List *
edit_group(Change *change, DirectoryEditor *editor, DirectoryEntry *group)
{
	int count;
	DirectoryEntry *stored =
		sp_directory_read_group(change->relation, &change->meta, group, &count);
	List *members = list_entries(stored, count);
	List *groups = NIL;

	if (!edit_entries(change, editor, &members))
		groups = list_make1(group);
	else
	{
		for (int first = 0; first < list_length(members); first += GROUP_SIZE)
			groups = lappend(groups, write_group(change, slice(members, first, GROUP_SIZE)));
		sp_space_release(change, group->data);
	}
	pfree(stored);
	return groups;
}

/* Returns whether anything changed. */
static bool
edit_entries(Change *change, DirectoryEditor *editor, List **entries)
{
	List *edited = NIL;
	bool changed = false;
	ListCell *cell;

	foreach(cell, *entries)
	{
		DirectoryEntry *entry = lfirst(cell);
		List *replacement;

		CHECK_FOR_INTERRUPTS();
		if (!editor->concerns(editor, entry))
			replacement = list_make1(entry);
		else if (entry->level > 0)
			replacement = edit_group(change, editor, entry);
		else
			replacement = editor->replace(editor, change, entry);
		changed |= list_length(replacement) != 1 || linitial(replacement) != entry;
		edited = list_concat(edited, replacement);
		list_free(replacement);
	}
	list_free(*entries);
	*entries = edited;
	return changed;
}

/* Returns whether anything changed. The caller holds ShareUpdateExclusiveLock. */
bool
sp_directory_edit(Change *change, DirectoryEditor *editor)
{
	List *entries = list_entries(change->meta.root, (int) change->meta.root_count);

	if (!edit_entries(change, editor, &entries))
		return false;
	set_root(change, entries);
	return true;
}
