/* A table's own settings, which live in a constraint: CHECK (snowprune.options(...)) NO INHERIT. */
#ifndef SNOWPRUNE_STORAGE_OPTIONS_H
#define SNOWPRUNE_STORAGE_OPTIONS_H

#include "utils/rel.h"

#include "encoding/encoding.h"

typedef struct TableOptions
{
	int partition_rows; /* zero where the table has no setting of its own */
	bool has_compression;
	Compression compression;
} TableOptions;

extern TableOptions sp_options_parse(NullableDatum partition_rows, NullableDatum compression);
extern void sp_options_override(TableOptions *options, TableOptions changes);
extern bool sp_options_from_constraint(const char *expression, TableOptions *options);
extern TableOptions sp_table_options(Relation relation);
extern TableOptions sp_effective_options(Relation relation);
extern bool sp_constraints_read_values(Relation relation);

#endif
