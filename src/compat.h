/* The newest server API's shape, on PostgreSQL 15 to 18. */
#ifndef SNOWPRUNE_COMPAT_H
#define SNOWPRUNE_COMPAT_H

#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "catalog/storage.h"
#include "commands/explain.h"
#include "commands/vacuum.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/bufmgr.h"
#include "storage/proc.h"
#include "utils/acl.h"
#include "utils/pg_locale.h"
#include "utils/rel.h"
#include "utils/tuplesort.h"

#if PG_VERSION_NUM < 150000 || PG_VERSION_NUM >= 190000
#error "snowprune needs PostgreSQL 15, 16, 17 or 18"
#endif
#if SIZEOF_VOID_P != 8 || !defined(HAVE_INT128)
#error "snowprune needs a 64-bit platform with 128-bit integers"
#endif

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#define sp_relation_locator(relation) ((relation)->rd_locator)
#define sp_set_reuse_record(record, relation, horizon) \
	((record).locator = (relation)->rd_locator, (record).snapshotConflictHorizon = (horizon))
#define sp_rows_returned(relation) ((relation)->pgstat_info->counts.tuples_returned)
#define sp_function_aclcheck(function) \
	object_aclcheck(ProcedureRelationId, function, GetUserId(), ACL_EXECUTE)
#define sp_owns_relation(relid) object_ownercheck(RelationRelationId, relid, GetUserId())
#else
typedef RelFileNode RelFileLocator;
typedef bool TU_UpdateIndexes;
#define pgstat_count_heap_update(relation, hot, new_page) pgstat_count_heap_update(relation, hot)
#define tuplesort_getdatum(sort, forward, copy, value, is_null, abbreviation) \
	tuplesort_getdatum(sort, forward, value, is_null, abbreviation)
#define TU_None false
#define TU_All true
#define RelFileLocatorEquals RelFileNodeEquals
#define relation_set_new_filelocator relation_set_new_filenode
#define sp_relation_locator(relation) ((relation)->rd_node)
#define sp_set_reuse_record(record, relation, horizon) \
	((record).node = (relation)->rd_node, (record).latestRemovedFullXid = (horizon))
#define sp_rows_returned(relation) ((relation)->pgstat_info->t_counts.t_tuples_returned)
#define sp_function_aclcheck(function) pg_proc_aclcheck(function, GetUserId(), ACL_EXECUTE)
#define sp_owns_relation(relid) pg_class_ownercheck(relid, GetUserId())
#endif

#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"
#define sp_collation_is_c(collation) (pg_newlocale_from_collation(collation)->collate_is_c)
#define sp_vacuum_delay_point() vacuum_delay_point(false)
#define sp_conditional_lock_tuple(relation, tid, mode) \
	ConditionalLockTuple(relation, tid, mode, false)
#define sp_conditional_transaction_wait(xid) ConditionalXactLockTableWait(xid, false)
#else
#define pgstat_report_vacuum(table, shared, live, dead, started) \
	((void) (started), pgstat_report_vacuum(table, shared, live, dead))
#define sp_collation_is_c(collation) lc_collate_is_c(collation)
#define sp_vacuum_delay_point() vacuum_delay_point()
#define sp_conditional_lock_tuple(relation, tid, mode) ConditionalLockTuple(relation, tid, mode)
#define sp_conditional_transaction_wait(xid) ConditionalXactLockTableWait(xid)
#define index_beginscan(table, index, snapshot, instrument, keys, orderings) \
	index_beginscan(table, index, snapshot, keys, orderings)
#define heap_form_minimal_tuple(descriptor, values, nulls, extra) \
	heap_form_minimal_tuple(descriptor, values, nulls)
#endif

/* 16 gathered the cutoffs in a struct. */
static inline TransactionId
sp_vacuum_oldest_xmin(Relation relation, VacuumParams *params, MultiXactId *oldest_multixact)
{
#if PG_VERSION_NUM >= 160000
	struct VacuumCutoffs cutoffs;

	vacuum_get_cutoffs(relation, params, &cutoffs);
	*oldest_multixact = cutoffs.OldestMxact;
	return cutoffs.OldestXmin;
#else
	TransactionId oldest_xmin;
	TransactionId freeze_limit;
	MultiXactId multixact_cutoff;

	vacuum_set_xid_limits(relation, params->freeze_min_age, params->freeze_table_age,
						  params->multixact_freeze_min_age, params->multixact_freeze_table_age,
						  &oldest_xmin, oldest_multixact, &freeze_limit, &multixact_cutoff);
	return oldest_xmin;
#endif
}

/* 18 added a count of frozen pages. */
static inline void
sp_update_class_statistics(Relation relation, BlockNumber pages, double rows,
						   TransactionId frozen_xid, MultiXactId oldest_multixact)
{
	bool has_index = relation->rd_rel->relhasindex && RelationGetIndexList(relation) != NIL;

#if PG_VERSION_NUM >= 180000
	vac_update_relstats(relation, pages, rows, 0, 0, has_index, frozen_xid, oldest_multixact, NULL,
						NULL, false);
#else
	vac_update_relstats(relation, pages, rows, 0, has_index, frozen_xid, oldest_multixact, NULL,
						NULL, false);
#endif
}

#endif
