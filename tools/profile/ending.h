/* What the ending of a run means, and how to say it. */
#ifndef TSCPROF_TOOLS_PROFILE_ENDING_H
#define TSCPROF_TOOLS_PROFILE_ENDING_H

#include "base/words.h"
#include "profile/run.h"

bool ending_is_cut_short(const struct ending *ending);

/* "exit 0", "cut short by SIGKILL", "still running" and so on. */
struct words ending_words(const struct ending *ending);

/* Functions such as exit() and longjmp(), whose calls are expected to go unfinished. */
bool function_never_returns(const struct function *function);

#endif
