/* What a table's constraints say about how its rows are to be written. */
#include "compat.h"

#include "access/table.h"
#include "catalog/pg_proc.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "settings.h"
#include "storage/options.h"

static Compression
parse_compression(const char *name)
{
	char *trimmed = TextDatumGetCString(DirectFunctionCall1(btrim1, CStringGetTextDatum(name)));

	for (int compression = 0; compression < COMPRESSION_COUNT; compression++)
		if (pg_strcasecmp(trimmed, sp_compression_names[compression]) == 0)
			return compression;
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("unknown compression \"%s\"", name),
			errhint("Use \"zstd\", \"lz4\" or \"none\"."));
}

/* Check the arguments of snowprune.options, where NULL leaves an option unset. */
TableOptions
sp_options_parse(NullableDatum partition_rows, NullableDatum compression)
{
	TableOptions options = {.has_compression = !compression.isnull};

	if (!partition_rows.isnull)
	{
		options.partition_rows = DatumGetInt32(partition_rows.value);
		if (options.partition_rows < 1 || options.partition_rows > MAX_PARTITION_ROWS)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("partition_rows must be between 1 and %d, not %d", MAX_PARTITION_ROWS,
						   options.partition_rows));
	}
	if (options.has_compression)
		options.compression = parse_compression(TextDatumGetCString(compression.value));
	return options;
}

void
sp_options_override(TableOptions *options, TableOptions changes)
{
	if (changes.partition_rows > 0)
		options->partition_rows = changes.partition_rows;
	if (changes.has_compression)
		options->compression = changes.compression;
	options->has_compression |= changes.has_compression;
}

static NullableDatum
constant_argument(List *arguments, int index)
{
	Const *constant = (Const *) eval_const_expressions(NULL, list_nth(arguments, index));

	if (!IsA(constant, Const))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("the arguments of snowprune.options must be constants"));
	return (NullableDatum){constant->constvalue, constant->constisnull};
}

/* If a stored CHECK expression is a call of snowprune.options, take over what it sets. */
bool
sp_options_from_constraint(const char *expression, TableOptions *options)
{
	FuncExpr *call = stringToNode(expression);

	if (!IsA(call, FuncExpr) || strcmp(get_func_name(call->funcid), "options") != 0 ||
		strcmp(get_namespace_name(get_func_namespace(call->funcid)), "snowprune") != 0)
		return false;

	HeapTuple function = SearchSysCache1(PROCOID, ObjectIdGetDatum(call->funcid));
	List *arguments = expand_function_arguments(call->args, false, call->funcresulttype, function);

	ReleaseSysCache(function);
	if (list_length(arguments) != 2 || exprType(linitial(arguments)) != INT4OID ||
		exprType(lsecond(arguments)) != TEXTOID)
		return false;

	sp_options_override(options, sp_options_parse(constant_argument(arguments, 0),
												  constant_argument(arguments, 1)));
	return true;
}

static TableOptions
read_options(Relation relation)
{
	const TupleConstr *constraints = RelationGetDescr(relation)->constr;
	TableOptions options = {0};
	List *expressions = NIL;
	ListCell *cell;

	/* Catalog lookups could rebuild the descriptor under us. */
	for (int index = 0; constraints != NULL && index < constraints->num_check; index++)
		expressions = lappend(expressions, pstrdup(constraints->check[index].ccbin));
	foreach(cell, expressions)
		sp_options_from_constraint(lfirst(cell), &options);
	return options;
}

static bool
index_reads_values(Oid index)
{
	HeapTuple row = SearchSysCache1(INDEXRELID, ObjectIdGetDatum(index));

	if (!HeapTupleIsValid(row))
		elog(ERROR, "cache lookup failed for index %u", index);

	Form_pg_index form = (Form_pg_index) GETSTRUCT(row);
	bool reads = form->indisexclusion ||
				 (form->indisunique && !heap_attisnull(row, Anum_pg_index_indexprs, NULL));

	ReleaseSysCache(row);
	return reads;
}

typedef struct TableFacts
{
	TableOptions options;
	bool constraints_read_values;
} TableFacts;

/* The relation cache keeps them until the table or its indexes change. */
static const TableFacts *
table_facts(Relation relation)
{
	ListCell *cell;

	if (likely(relation->rd_amcache != NULL))
		return relation->rd_amcache;

	TableFacts facts = {read_options(relation)};

	foreach(cell, RelationGetIndexList(relation))
		facts.constraints_read_values |= index_reads_values(lfirst_oid(cell));
	relation->rd_amcache = MemoryContextAlloc(CacheMemoryContext, sizeof(facts));
	return memcpy(relation->rd_amcache, &facts, sizeof(facts));
}

/* The table's own settings. */
TableOptions
sp_table_options(Relation relation)
{
	return table_facts(relation)->options;
}

/*
 * Whether the server computes an index key from another transaction's row before it waits for that
 * transaction. Such a row cannot be left in its writer's memory.
 */
bool
sp_constraints_read_values(Relation relation)
{
	return table_facts(relation)->constraints_read_values;
}

/* The settings for new partitions, with defaults filled in. */
TableOptions
sp_effective_options(Relation relation)
{
	TableOptions options;

	/* The new table of a rewrite has no constraints; the old one is locked. */
	if (OidIsValid(relation->rd_rel->relrewrite))
	{
		Relation original = table_open(relation->rd_rel->relrewrite, NoLock);

		options = sp_table_options(original);
		table_close(original, NoLock);
	}
	else
		options = sp_table_options(relation);

	if (options.partition_rows == 0)
		options.partition_rows = sp_partition_rows;
	if (!options.has_compression)
		options.compression = COMPRESSION_ZSTD;
	return options;
}
