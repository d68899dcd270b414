/* Opening a function's table, and checking the caller's rights on it. */
#include "compat.h"

#include "access/relation.h"
#include "catalog/objectaddress.h"
#include "catalog/pg_inherits.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/rls.h"

#include "cluster/key.h"
#include "sqlapi/target.h"
#include "tableam/handler.h"

static void
deny(Oid table, AclResult reason)
{
	aclcheck_error(reason, get_relkind_objtype(get_rel_relkind(table)), get_rel_name(table));
}

/* As for a query, the rights are those on the named table, whatever its leaves allow. */
static void
check_access(Oid table, Access access)
{
	if (access == ACCESS_CHANGE && !sp_owns_relation(table))
		deny(table, ACLCHECK_NOT_OWNER);
	if (access != ACCESS_VALUES)
		return;
	if (pg_class_aclcheck(table, GetUserId(), ACL_SELECT) != ACLCHECK_OK &&
		pg_attribute_aclcheck_all(table, GetUserId(), ACL_SELECT, ACLMASK_ANY) != ACLCHECK_OK)
		deny(table, ACLCHECK_NO_PRIV);
	if (check_enable_rls(table, InvalidOid, true) == RLS_ENABLED)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied for table %s", get_rel_name(table)),
				errdetail("Its metadata could show values that row security hides from you."));
}

static void
add_leaf(Target *target, Relation leaf)
{
	if (RELATION_IS_OTHER_TEMP(leaf))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot access temporary tables of other sessions"));
	if (!RelationIsPermanent(leaf) && RecoveryInProgress())
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot access temporary or unlogged relations during recovery"));
	target->leaves = lappend(target->leaves, leaf);
}

Target
sp_target_open(Oid table, Access access, LOCKMODE mode)
{
	Target target = {0};
	ListCell *cell;

	/* Checked first, so that nobody can queue for a strong lock on another's table. */
	if (access == ACCESS_CHANGE && get_rel_relkind(table) != '\0')
		check_access(table, access);
	target.named = try_relation_open(table, mode);
	if (target.named == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("relation with OID %u does not exist", table));
	check_access(table, access);

	bool is_partitioned = target.named->rd_rel->relkind == RELKIND_PARTITIONED_TABLE;
	List *members = is_partitioned ? find_all_inheritors(table, mode, NULL) : NIL;

	if (sp_is_snowprune_table(target.named))
		add_leaf(&target, target.named);
	for_each_from(cell, members, 1)
	{
		Relation member = relation_open(lfirst_oid(cell), NoLock);

		if (sp_is_snowprune_table(member))
			add_leaf(&target, member);
		else
			relation_close(member, NoLock);
	}
	if (target.leaves == NIL && !(is_partitioned && list_length(members) == 1))
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("\"%s\" is not a snowprune table", RelationGetRelationName(target.named)),
				is_partitioned ? errdetail("None of its partitions is one.") : 0,
				target.named->rd_rel->relkind == RELKIND_RELATION
					? errhint("Convert it with ALTER TABLE ... SET ACCESS METHOD snowprune.")
					: 0);
	return target;
}

void
sp_target_close(Target *target, LOCKMODE mode_to_release)
{
	ListCell *cell;

	foreach(cell, target->leaves)
		if (lfirst(cell) != target->named)
			relation_close(lfirst(cell), mode_to_release);
	relation_close(target->named, mode_to_release);
}

/* For a column of the named table; zero stands for the whole row. */
bool
sp_may_read_column(const Target *target, AttrNumber attribute)
{
	Oid table = RelationGetRelid(target->named);

	if (pg_class_aclcheck(table, GetUserId(), ACL_SELECT) == ACLCHECK_OK)
		return true;
	if (attribute == InvalidAttrNumber)
		return pg_attribute_aclcheck_all(table, GetUserId(), ACL_SELECT, ACLMASK_ALL) ==
			   ACLCHECK_OK;
	return pg_attribute_aclcheck(table, attribute, GetUserId(), ACL_SELECT) == ACLCHECK_OK;
}

void
sp_require_columns(const Target *target, Node *expression)
{
	Bitmapset *attributes = NULL;

	pull_varattnos(expression, KEY_VARNO, &attributes);
	for (int member = -1; (member = bms_next_member(attributes, member)) >= 0;)
		if (!sp_may_read_column(target, (AttrNumber) (member + FirstLowInvalidHeapAttributeNumber)))
			deny(RelationGetRelid(target->named), ACLCHECK_NO_PRIV);
}

/* Add a row to the result of a function that has called InitMaterializedSRF. */
void
sp_return_row(FunctionCallInfo call, const NullableDatum *columns)
{
	const ReturnSetInfo *result = (ReturnSetInfo *) call->resultinfo;
	int count = result->setDesc->natts;
	Datum *values = palloc(count * sizeof(Datum));
	bool *nulls = palloc(count * sizeof(bool));

	for (int column = 0; column < count; column++)
	{
		values[column] = columns[column].value;
		nulls[column] = columns[column].isnull;
	}
	tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
	pfree(values);
	pfree(nulls);
}
