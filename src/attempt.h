/* Running code whose errors are to be looked at rather than raised. */
#ifndef SNOWPRUNE_ATTEMPT_H
#define SNOWPRUNE_ATTEMPT_H

extern ErrorData *sp_attempt(void (*action)(void *argument), void *argument);

#endif
