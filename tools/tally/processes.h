/* How a run ended, and what it was doing then. */
#ifndef TSCPROF_TOOLS_TALLY_PROCESSES_H
#define TSCPROF_TOOLS_TALLY_PROCESSES_H

#include "base/words.h"
#include "tally/translation.h"
#include "trace/results.h"

/* Sets the run's `ending`, `in_flight` and `unrecorded`, and each process's `successor`. */
void ending_find(struct translation *translation, const struct results *results);

bool ending_is_cut_short(const struct ending *ending);

/* "exit 0", "cut short by SIGKILL", "still running" and so on. */
struct words ending_words(const struct ending *ending);

/* Functions such as exit() and longjmp(), whose calls are expected to go unfinished. */
bool function_never_returns(const struct function *function);

#endif
