/* What the layers above need of the access method. */
#ifndef SNOWPRUNE_TABLEAM_HANDLER_H
#define SNOWPRUNE_TABLEAM_HANDLER_H

#include "utils/rel.h"

extern void sp_access_method_init(void);
extern void sp_statement_hooks_init(void);
extern bool sp_is_snowprune_table(Relation relation);
extern void sp_refuse_if_published(Relation relation, CmdType operation);

#endif
