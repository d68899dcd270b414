/* Key ranges come from the zone map where that is exact, and otherwise from the rows. */
#include "compat.h"

#include "catalog/partition.h"
#include "nodes/nodeFuncs.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"

#include "cluster/partition_ranges.h"
#include "storage/scan.h"
#include "tableam/slot.h"

typedef struct Ranger
{
	const ClusterKey *key;
	int width;
	TableScan *scan;
	int column; /* if that is the whole key; otherwise -1 */

	TupleTableSlot *slot;
	ExprContext *context;
	List *expressions;
	ExprState *predicate;
	NullableDatum *row_key;
} Ranger;

static void
keep_key(const Ranger *ranger, NullableDatum *kept, const NullableDatum *values)
{
	for (int part = 0; part < ranger->width; part++)
	{
		int16 length;
		bool by_value;

		get_typlenbyval(exprType(list_nth(ranger->key->expressions, part)), &length, &by_value);
		if (!kept[part].isnull && !by_value)
			pfree(DatumGetPointer(kept[part].value));
		kept[part].isnull = values[part].isnull;
		if (!values[part].isnull)
			kept[part].value = datumCopy(values[part].value, by_value, length);
	}
}

static PartitionRange *
null_range(const Ranger *ranger)
{
	PartitionRange *range = palloc(sizeof(PartitionRange));

	range->lowest = palloc(sizeof(NullableDatum) * 2 * ranger->width);
	range->highest = range->lowest + ranger->width;
	for (int part = 0; part < 2 * ranger->width; part++)
		range->lowest[part] = (NullableDatum){0, true};
	return range;
}

static PartitionRange *
range_from_zone(const Ranger *ranger)
{
	if (ranger->column < 0 || ranger->predicate != NULL ||
		sp_scan_next_position(ranger->scan, -1) < 0)
		return NULL;

	const Zone *zone = sp_cursor_zone(&ranger->scan->cursor, ranger->column);
	const ColumnType *type = sp_layout_type(&ranger->scan->layout, ranger->column);
	NullableDatum lowest = {0};
	NullableDatum highest = {0};

	if (zone->known && sp_zone_is_all_null(zone))
		return null_range(ranger);
	if (!sp_zone_extremes(zone, type, &lowest.value, &highest.value))
		return NULL;

	PartitionRange *range = null_range(ranger);

	keep_key(ranger, range->lowest, &lowest);
	keep_key(ranger, range->highest, &highest);
	return range;
}

/* Returns whether any part of the key is not NULL. */
static bool
evaluate_key(const Ranger *ranger)
{
	bool has_value = false;

	for (int part = 0; part < ranger->width; part++)
	{
		NullableDatum *result = &ranger->row_key[part];

		result->value = ExecEvalExprSwitchContext(list_nth(ranger->expressions, part),
												  ranger->context, &result->isnull);
		has_value |= !result->isnull;
	}
	return has_value;
}

/* NULL if no row meets the predicate. */
static PartitionRange *
range_from_rows(const Ranger *ranger)
{
	TableScan *scan = ranger->scan;
	PartitionRange *range = NULL;
	bool has_value = false;
	uint16 rows[VECTOR_ROWS];

	for (int number = 0; number < VECTORS_FOR_ROWS(scan->reader.row_count); number++)
	{
		sp_scan_load_batch(scan, number);
		for (int index = 0, count = sp_mask_rows(&scan->batch.selection, rows); index < count;
			 index++)
		{
			ResetExprContext(ranger->context);
			sp_slot_store(ranger->slot, &scan->reader, sp_scan_position(scan, rows[index]));
			if (!ExecQual(ranger->predicate, ranger->context))
				continue;
			if (range == NULL)
				range = null_range(ranger);
			if (!evaluate_key(ranger))
				continue;
			if (!has_value || sp_compare_keys(ranger->key, ranger->row_key, range->lowest) < 0)
				keep_key(ranger, range->lowest, ranger->row_key);
			if (!has_value || sp_compare_keys(ranger->key, ranger->row_key, range->highest) > 0)
				keep_key(ranger, range->highest, ranger->row_key);
			has_value = true;
		}
	}
	return range;
}

static List *
for_leaf(List *expressions, Relation leaf, Relation named)
{
	return leaf == named ? expressions
						 : map_partition_varattnos(expressions, KEY_VARNO, leaf, named);
}

/*
 * A list of PartitionRanges. The key and the predicate, if any, are on the named table, of which
 * the leaf may be a part. With a predicate, only the rows that meet it count.
 */
List *
sp_partition_ranges(Relation leaf, Relation named, const ClusterKey *key, Expr *predicate)
{
	EState *estate = CreateExecutorState();
	List *expressions = for_leaf(key->expressions, leaf, named);
	List *conditions = for_leaf(predicate != NULL ? list_make1(predicate) : NIL, leaf, named);
	const Var *first = linitial(expressions);
	int width = list_length(expressions);
	List *ranges = NIL;
	Ranger ranger = {
		.key = key,
		.width = width,
		.scan = sp_scan_begin(leaf, GetActiveSnapshot()),
		.column = width == 1 && IsA(first, Var) && first->varattno > 0 ? first->varattno - 1 : -1,
		.slot = MakeSingleTupleTableSlot(RelationGetDescr(leaf), sp_slot_callbacks(leaf)),
		.context = GetPerTupleExprContext(estate),
		.expressions = ExecPrepareExprList(expressions, estate),
		.predicate = ExecPrepareQual(conditions, estate),
		.row_key = palloc(width * sizeof(NullableDatum)),
	};

	ranger.context->ecxt_scantuple = ranger.slot;
	while (sp_scan_next_partition(ranger.scan, ForwardScanDirection))
	{
		PartitionRange *range = range_from_zone(&ranger);

		if (range == NULL)
			range = range_from_rows(&ranger);
		if (range != NULL)
			ranges = lappend(ranges, range);
	}
	ExecDropSingleTupleTableSlot(ranger.slot);
	sp_scan_end(ranger.scan);
	FreeExecutorState(estate);
	return ranges;
}
