/* A key, and a predicate, as users give them in text. */
#ifndef SNOWPRUNE_CLUSTER_KEY_H
#define SNOWPRUNE_CLUSTER_KEY_H

#include "nodes/primnodes.h"
#include "utils/rel.h"
#include "utils/sortsupport.h"

/* The table is range table entry 1 of the expressions. */
#define KEY_VARNO 1

typedef struct ClusterKey
{
	List *expressions;
	SortSupportData *orders; /* one for each expression, ascending with NULLs last */
} ClusterKey;

extern ClusterKey *sp_parse_key(Relation relation, const char *text);
extern Expr *sp_parse_predicate(Relation relation, const char *text);
extern char *sp_describe_key(Relation relation, const ClusterKey *key);
extern int sp_compare_keys(const ClusterKey *key, const NullableDatum *left,
						   const NullableDatum *right);

#endif
