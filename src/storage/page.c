/*
 * Pages and WAL.
 *
 * Edits are logged as generic records that we assemble ourselves, because GenericXLogFinish
 * copies and compares whole pages and takes twenty times as long. The layout is the one that
 * generic_redo reads: an offset, a length and the bytes, for each fragment.
 */
#include "compat.h"

#include "access/nbtxlog.h"
#include "access/xloginsert.h"
#include "storage/smgr.h"

#include "encoding/bytes.h"
#include "storage/page.h"

#define FRAGMENT_HEADER_SIZE (2 * sizeof(OffsetNumber))

_Noreturn void
sp_report_metadata_damage(Relation relation, const char *problem)
{
	ByteSource source = {.table_name = RelationGetRelationName(relation)};

	sp_report_damage(&source, problem);
}

/* The insertion target, which truncation clears, remembers a yes and so saves a system call. */
bool
sp_file_has_fixed_blocks(Relation relation)
{
	if (RelationGetTargetBlock(relation) != InvalidBlockNumber)
		return true;
	if (RelationGetNumberOfBlocks(relation) < FIXED_BLOCKS)
		return false;
	RelationSetTargetBlock(relation, RESERVATION_BLOCK);
	return true;
}

/* Add zeroed pages until there are this many. The caller holds the structure lock. */
void
sp_file_extend(Relation relation, BlockNumber block_count)
{
	for (BlockNumber block = RelationGetNumberOfBlocks(relation); block < block_count; block++)
	{
		CHECK_FOR_INTERRUPTS();
		ReleaseBuffer(ReadBuffer(relation, P_NEW));
	}
}

Buffer
sp_page_lock(Relation relation, BlockNumber block, int mode)
{
	/* That number would make the server extend the file. */
	if (block == P_NEW)
		sp_report_metadata_damage(relation, "A pointer names an invalid page.");

	Buffer buffer = ReadBuffer(relation, block);

	LockBuffer(buffer, mode);
	return buffer;
}

void
sp_page_read(Relation relation, BlockNumber block, uint32 offset, uint32 length, void *target)
{
	Buffer buffer = sp_page_lock(relation, block, BUFFER_LOCK_SHARE);

	Assert(offset + length <= PAGE_PAYLOAD);
	memcpy(target, sp_page_payload(buffer) + offset, length);
	UnlockReleaseBuffer(buffer);
}

/* Overwrite at least one page that nobody can be reading. The caller holds the structure lock. */
void
sp_pages_replace(Relation relation, BlockNumber block, const char *data, Size length)
{
	sp_file_extend(relation, block);

	BlockNumber file_end = RelationGetNumberOfBlocks(relation);

	for (Size done = 0; done < Max(length, 1); done += PAGE_PAYLOAD, block++)
	{
		Size size = Min(length - done, PAGE_PAYLOAD);

		CHECK_FOR_INTERRUPTS();

		Buffer buffer = ReadBufferExtended(relation, MAIN_FORKNUM, block < file_end ? block : P_NEW,
										   RBM_ZERO_AND_LOCK, NULL);
		Page page = BufferGetPage(buffer);

		if (BufferGetBlockNumber(buffer) != block)
			elog(ERROR, "table \"%s\" grew unexpectedly", RelationGetRelationName(relation));
		START_CRIT_SECTION();
		PageInit(page, BLCKSZ, 0);
		if (size > 0)
			memcpy(page + SizeOfPageHeaderData, data + done, size);
		((PageHeader) page)->pd_lower += size;
		MarkBufferDirty(buffer);
		if (RelationNeedsWAL(relation))
			log_newpage_buffer(buffer, true);
		END_CRIT_SECTION();
		UnlockReleaseBuffer(buffer);
	}
}

void
sp_edit_begin(PageEdit *edit, Relation relation)
{
	edit->relation = relation;
	edit->page_count = 0;
}

static void
add_fragment(struct EditedPage *page, uint32 offset, const void *data, uint32 length)
{
	OffsetNumber header[] = {offset, length};

	if (offset + length > BLCKSZ ||
		page->length + sizeof(header) + length > sizeof(page->fragments))
		elog(ERROR, "a change does not fit its page");
	memcpy(page->fragments + page->length, header, sizeof(header));
	memcpy(page->fragments + page->length + sizeof(header), data, length);
	page->length += sizeof(header) + length;
}

/* The buffer must stay exclusively locked, and does not change, until the edit is finished. */
void
sp_edit_write(PageEdit *edit, Buffer buffer, uint32 offset, const void *data, uint32 length)
{
	struct EditedPage *page = edit->pages;

	while (page < edit->pages + edit->page_count && page->buffer != buffer)
		page++;
	if (page == edit->pages + edit->page_count)
	{
		if (edit->page_count++ == MAX_EDITED_PAGES)
			elog(ERROR, "too many pages in one change");
		page->buffer = buffer;
		page->lower = page->length = 0;
	}
	add_fragment(page, SizeOfPageHeaderData + offset, data, length);
	page->lower = Max(page->lower, SizeOfPageHeaderData + offset + length);
}

/* Write whichever words of the data differ from the page's. */
void
sp_edit_write_changes(PageEdit *edit, Buffer buffer, uint32 offset, const void *data, uint32 length)
{
	const uint64 *before = (const uint64 *) (sp_page_payload(buffer) + offset);
	const uint64 *after = data;
	uint32 word_count = length / sizeof(uint64);

	for (uint32 word = 0; word < word_count; word++)
	{
		uint32 first = word;

		while (word < word_count && before[word] != after[word])
			word++;
		if (word > first)
			sp_edit_write(edit, buffer, offset + first * sizeof(uint64), after + first,
						  (word - first) * sizeof(uint64));
	}
}

static void
apply_fragments(const struct EditedPage *page)
{
	for (uint32 position = 0; position < page->length;)
	{
		OffsetNumber header[2];

		memcpy(header, page->fragments + position, FRAGMENT_HEADER_SIZE);
		position += FRAGMENT_HEADER_SIZE;
		memcpy(BufferGetPage(page->buffer) + header[0], page->fragments + position, header[1]);
		position += header[1];
	}
}

void
sp_edit_finish(PageEdit *edit)
{
	bool is_logged = RelationNeedsWAL(edit->relation) && edit->page_count > 0;

	/* Replay zeroes what lies above pd_lower, so that must cover all that was written. */
	for (struct EditedPage *page = edit->pages; page < edit->pages + edit->page_count; page++)
		if (page->lower > ((PageHeader) BufferGetPage(page->buffer))->pd_lower)
			add_fragment(page, offsetof(PageHeaderData, pd_lower), &page->lower,
						 sizeof(page->lower));

	if (is_logged)
		XLogBeginInsert();
	START_CRIT_SECTION();
	for (int index = 0; index < edit->page_count; index++)
	{
		struct EditedPage *page = &edit->pages[index];
		bool is_new = PageIsNew(BufferGetPage(page->buffer));

		if (is_new)
			PageInit(BufferGetPage(page->buffer), BLCKSZ, 0);
		apply_fragments(page);
		MarkBufferDirty(page->buffer);
		if (is_logged)
		{
			XLogRegisterBuffer(index, page->buffer,
							   REGBUF_STANDARD | (is_new ? REGBUF_FORCE_IMAGE : 0));
			XLogRegisterBufData(index, page->fragments, page->length);
		}
	}
	if (is_logged)
	{
		XLogRecPtr end = XLogInsert(RM_GENERIC_ID, 0);

		for (int index = 0; index < edit->page_count; index++)
			PageSetLSN(BufferGetPage(edit->pages[index].buffer), end);
	}
	END_CRIT_SECTION();
}

void
sp_page_write(Relation relation, BlockNumber block, uint32 offset, const void *data, uint32 length)
{
	Buffer buffer = sp_page_lock(relation, block, BUFFER_LOCK_EXCLUSIVE);
	PageEdit edit;

	sp_edit_begin(&edit, relation);
	sp_edit_write(&edit, buffer, offset, data, length);
	sp_edit_finish(&edit);
	UnlockReleaseBuffer(buffer);
}

/*
 * Make standbys cancel the snapshots that see this transaction as running. Generic records raise
 * no conflict; this B-tree record does, and touches no page.
 */
void
sp_log_standby_conflict(Relation relation, FullTransactionId horizon)
{
	xl_btree_reuse_page record;

	if (!RelationNeedsWAL(relation) || !XLogStandbyInfoActive())
		return;
	memset(&record, 0, sizeof(record));
	sp_set_reuse_record(record, relation, horizon);
	XLogBeginInsert();
	XLogRegisterData((char *) &record, SizeOfBtreeReusePage);
	XLogInsert(RM_BTREE_ID, XLOG_BTREE_REUSE_PAGE);
}
