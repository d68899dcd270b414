/* Reading and writing the payload of pages, through shared buffers and WAL. */
#ifndef SNOWPRUNE_STORAGE_PAGE_H
#define SNOWPRUNE_STORAGE_PAGE_H

#include "storage/bufmgr.h"
#include "utils/rel.h"

#include "storage/format.h"

#define MAX_EDITED_PAGES 2

/* Changes to locked pages that reach the WAL as one record. */
typedef struct PageEdit
{
	Relation relation;
	int page_count;
	struct EditedPage
	{
		Buffer buffer;
		uint16 lower;
		uint32 length;
		char fragments[BLCKSZ + 1024];
	} pages[MAX_EDITED_PAGES];
} PageEdit;

static inline const char *
sp_page_payload(Buffer buffer)
{
	return BufferGetPage(buffer) + SizeOfPageHeaderData;
}

extern _Noreturn void sp_report_metadata_damage(Relation relation, const char *problem);
extern bool sp_file_has_fixed_blocks(Relation relation);
extern void sp_file_extend(Relation relation, BlockNumber block_count);

extern Buffer sp_page_lock(Relation relation, BlockNumber block, int mode);
extern void sp_page_read(Relation relation, BlockNumber block, uint32 offset, uint32 length,
						 void *target);
extern void sp_pages_replace(Relation relation, BlockNumber block, const char *data, Size length);

extern void sp_edit_begin(PageEdit *edit, Relation relation);
extern void sp_edit_write(PageEdit *edit, Buffer buffer, uint32 offset, const void *data,
						  uint32 length);
extern void sp_edit_write_changes(PageEdit *edit, Buffer buffer, uint32 offset, const void *data,
								  uint32 length);
extern void sp_edit_finish(PageEdit *edit);
extern void sp_page_write(Relation relation, BlockNumber block, uint32 offset, const void *data,
						  uint32 length);

extern void sp_log_standby_conflict(Relation relation, FullTransactionId horizon);

#endif
