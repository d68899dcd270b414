/* Adjusting the server's own plan nodes once they have been initialised. */
#ifndef SNOWPRUNE_EXEC_PLAN_TUNING_H
#define SNOWPRUNE_EXEC_PLAN_TUNING_H

extern void sp_plan_tuning_init(void);

#endif
