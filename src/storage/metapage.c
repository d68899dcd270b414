/* The metapage, and the lock under which it is replaced. */
#include "compat.h"

#include "access/xact.h"
#include "storage/lmgr.h"

#include "settings.h"
#include "storage/metapage.h"
#include "storage/page.h"
#include "storage/space.h"

static Size
used_size(uint32 root_count)
{
	return offsetof(Metapage, root) + root_count * sizeof(DirectoryEntry);
}

static bool
extent_is_within(const Metapage *meta, Extent extent)
{
	return extent.start >= FIXED_BLOCKS && extent.count > 0 &&
		   (uint64) extent.start + extent.count <= meta->block_count;
}

void
sp_check_entry(Relation relation, const Metapage *meta, const DirectoryEntry *entry)
{
	bool is_sound = extent_is_within(meta, entry->data) && entry->level < DIRECTORY_LEVELS &&
					entry->row_count > 0 && entry->column_count <= MaxHeapAttributeNumber &&
					sp_entry_partition_count(entry) > 0;

	if (entry->level == 0)
		is_sound &= entry->row_count <= MAX_PARTITION_ROWS;
	if (sp_entry_is_staging(entry))
		is_sound &= PAGES_FOR_BYTES(entry->staged_bytes) <= meta->block_count;
	else if (entry->side.count > 0)
		is_sound &= extent_is_within(meta, entry->side);
	if (!is_sound)
		sp_report_metadata_damage(relation, "A directory entry is invalid.");
}

static void
check_metapage(Relation relation, const Metapage *meta)
{
	if (meta->magic != FORMAT_MAGIC)
		sp_report_metadata_damage(relation, "The first page is not a snowprune metapage.");
	if (meta->format_version != FORMAT_VERSION)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("table \"%s\" has storage format %u, which this snowprune cannot read",
					   RelationGetRelationName(relation), meta->format_version),
				errhint("Install the release of snowprune that wrote the table, or a later one."));
	if (meta->root_count > lengthof(meta->root) || meta->block_count < FIXED_BLOCKS)
		sp_report_metadata_damage(relation, "The metapage holds an invalid count.");
	for (uint32 index = 0; index < meta->root_count; index++)
		sp_check_entry(relation, meta, &meta->root[index]);
	if (meta->staging.row_count > 0)
		sp_check_entry(relation, meta, &meta->staging);
}

/* The pages that the copy names stay intact while the caller has a snapshot or a transaction id. */
void
sp_metapage_read(Relation relation, Metapage *meta)
{
	bool is_new = true;

	if (sp_file_has_fixed_blocks(relation))
	{
		Buffer buffer = sp_page_lock(relation, METAPAGE_BLOCK, BUFFER_LOCK_SHARE);
		const Metapage *stored = (const Metapage *) sp_page_payload(buffer);

		is_new = PageIsNew(BufferGetPage(buffer));
		memcpy(meta, stored, used_size(Min(stored->root_count, lengthof(stored->root))));
		UnlockReleaseBuffer(buffer);
	}
	if (!is_new)
	{
		check_metapage(relation, meta);
		return;
	}
	memset(meta, 0, used_size(0));
	meta->magic = FORMAT_MAGIC;
	meta->format_version = FORMAT_VERSION;
	meta->block_count = FIXED_BLOCKS;
}

/* Stored rows, whether or not any snapshot sees them. */
uint64
sp_metapage_row_count(const Metapage *meta)
{
	uint64 rows = meta->staging.row_count;

	for (uint32 index = 0; index < meta->root_count; index++)
		rows += meta->root[index].row_count;
	return rows;
}

/*
 * The structure lock is a tuple lock on an offset that no row has. Unlike a page or extension
 * lock, it may be held while reading catalogs. It is never held while waiting for a transaction.
 */
static ItemPointerData structure_lock = {{0, METAPAGE_BLOCK}, MaxOffsetNumber};

void
sp_ensure_fixed_blocks(Relation relation)
{
	if (sp_file_has_fixed_blocks(relation))
		return;
	LockTuple(relation, &structure_lock, ExclusiveLock);
	sp_file_extend(relation, FIXED_BLOCKS);
	UnlockTuple(relation, &structure_lock, ExclusiveLock);
}

/* An error releases the lock with the (sub)transaction. */
void
sp_change_begin(Change *change, Relation relation)
{
	LockTuple(relation, &structure_lock, ExclusiveLock);
	change->relation = relation;
	change->link.block = 0;
	change->free = NULL;
	change->free_changed = change->released_pages = false;
	sp_metapage_read(relation, &change->meta);
}

void
sp_change_abandon(Change *change)
{
	if (change->free != NULL)
		pfree(change->free);
	change->free = NULL;
	UnlockTuple(change->relation, &structure_lock, ExclusiveLock);
}

/* Raises no error once the change has taken effect. */
void
sp_change_commit(Change *change)
{
	Metapage *meta = &change->meta;
	PageEdit edit;

	sp_ensure_fixed_blocks(change->relation);
	sp_space_save(change);

	const Link *link = &change->link;
	Buffer linking = InvalidBuffer;

	sp_edit_begin(&edit, change->relation);
	if (link->block != 0)
	{
		linking = sp_page_lock(change->relation, link->block, BUFFER_LOCK_EXCLUSIVE);
		sp_edit_write(&edit, linking, link->offset, &link->target, sizeof(link->target));
	}

	Buffer buffer = sp_page_lock(change->relation, METAPAGE_BLOCK, BUFFER_LOCK_EXCLUSIVE);

	sp_edit_write_changes(&edit, buffer, 0, meta, used_size(meta->root_count));
	sp_edit_finish(&edit);
	if (BufferIsValid(linking))
		UnlockReleaseBuffer(linking);

	/*
	 * The stamp is taken after the record that unlinks the pages. So any snapshot that is newer
	 * than the stamp, here or on a standby, finds them unlinked.
	 */
	if (change->released_pages)
	{
		meta->free_stamp = ReadNextFullTransactionId();
		sp_edit_begin(&edit, change->relation);
		sp_edit_write_changes(&edit, buffer, 0, meta, used_size(0));
		sp_edit_finish(&edit);
	}
	UnlockReleaseBuffer(buffer);
	sp_change_abandon(change);
}

/* Raise highest_writer for a transaction that may store no row. */
void
sp_note_writer(Relation relation)
{
	FullTransactionId xid = GetCurrentFullTransactionId();
	FullTransactionId highest;

	sp_ensure_fixed_blocks(relation);
	sp_page_read(relation, METAPAGE_BLOCK, offsetof(Metapage, highest_writer), sizeof(highest),
				 &highest);
	if (FullTransactionIdPrecedesOrEquals(xid, highest))
		return;

	Change *change = palloc(sizeof(Change));

	sp_change_begin(change, relation);
	change->meta.highest_writer.value = Max(change->meta.highest_writer.value, xid.value);
	sp_change_commit(change);
	pfree(change);
}
