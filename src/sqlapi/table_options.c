/* snowprune.options, set_options and reset_options. */
#include "sqlapi/target.h"

#include "access/xact.h"
#include "catalog/dependency.h"
#include "catalog/heap.h"
#include "catalog/pg_constraint.h"
#include "commands/tablecmds.h"
#include "parser/parser.h"
#include "tcop/utility.h"

#include "storage/options.h"

#define CONSTRAINT_NAME "snowprune_options"

/* The constraint's function. Checking its arguments stops a bad one from being added by hand. */
PG_FUNCTION_INFO_V1(sp_options);
Datum
sp_options(PG_FUNCTION_ARGS)
{
	sp_options_parse(fcinfo->args[0], fcinfo->args[1]);
	PG_RETURN_BOOL(true);
}

/* Whatever they are called: LIKE copies them, and users can rename or write them. */
static void
drop_constraints(Relation table)
{
	const TupleConstr *constraints = CreateTupleDescCopyConstr(RelationGetDescr(table))->constr;
	TableOptions ignored = {0};

	for (int index = 0; constraints != NULL && index < constraints->num_check; index++)
	{
		const ConstrCheck *check = &constraints->check[index];
		ObjectAddress address;

		if (!sp_options_from_constraint(check->ccbin, &ignored))
			continue;
		ObjectAddressSet(
			address, ConstraintRelationId,
			get_relation_constraint_oid(RelationGetRelid(table), check->ccname, false));
		performDeletion(&address, DROP_RESTRICT, 0);
		CommandCounterIncrement();
	}
}

/* ALTER TABLE would read every row to validate what is always true. */
static void
add_constraint(Relation table, TableOptions options)
{
	Constraint *constraint = makeNode(Constraint);
	StringInfoData call;

	initStringInfo(&call);
	appendStringInfoString(&call, "snowprune.options(");
	if (options.partition_rows > 0)
		appendStringInfo(&call, "partition_rows => %d%s", options.partition_rows,
						 options.has_compression ? ", " : "");
	if (options.has_compression)
		appendStringInfo(&call, "compression => '%s'", sp_compression_names[options.compression]);
	appendStringInfoChar(&call, ')');

	RawStmt *parsed = linitial(raw_parser(call.data, RAW_PARSE_PLPGSQL_EXPR));

	constraint->contype = CONSTR_CHECK;
	constraint->conname = CONSTRAINT_NAME;
	constraint->raw_expr = linitial_node(ResTarget, ((SelectStmt *) parsed->stmt)->targetList)->val;
	constraint->is_no_inherit = true;
	constraint->initially_valid = true;
	constraint->location = -1;
#if PG_VERSION_NUM >= 180000
	constraint->is_enforced = true;
#endif
	AddRelationNewConstraints(table, NIL, list_make1(constraint), false, true, false, NULL);
	CommandCounterIncrement();
}

/* With changes NULL, drop all the options. */
static void
change_options(Oid table, const TableOptions *changes, const char *function)
{
	ListCell *cell;

	PreventCommandIfReadOnly(function);

	Target target = sp_target_open(table, ACCESS_CHANGE, AccessExclusiveLock);

	if (target.named->rd_rel->relkind == RELKIND_MATVIEW)
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("materialized view \"%s\" cannot have options of its own",
					   RelationGetRelationName(target.named)),
				errhint("Set snowprune.partition_rows before creating or refreshing it."));
	foreach(cell, target.leaves)
	{
		Relation leaf = lfirst(cell);
		TableOptions options = sp_table_options(leaf);

		CheckTableNotInUse(leaf, function);
		drop_constraints(leaf);
		if (changes == NULL)
			continue;
		sp_options_override(&options, *changes);
		if (options.partition_rows > 0 || options.has_compression)
			add_constraint(leaf, options);
	}
	sp_target_close(&target, NoLock);
}

PG_FUNCTION_INFO_V1(sp_set_options);
Datum
sp_set_options(PG_FUNCTION_ARGS)
{
	TableOptions changes = sp_options_parse(fcinfo->args[1], fcinfo->args[2]);

	if (PG_ARGISNULL(0))
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
				errmsg("the table must not be null"));
	change_options(PG_GETARG_OID(0), &changes, "set_options()");
	PG_RETURN_VOID();
}

PG_FUNCTION_INFO_V1(sp_reset_options);
Datum
sp_reset_options(PG_FUNCTION_ARGS)
{
	change_options(PG_GETARG_OID(0), NULL, "reset_options()");
	PG_RETURN_VOID();
}
