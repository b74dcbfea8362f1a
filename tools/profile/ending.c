#include "profile/ending.h"
#include <fnmatch.h>
#include <string.h>

static const char *const never_returning[] = {
	"exit",
	"_exit",
	"_Exit",
	"quick_exit",
	"abort",
	"exec[lv]",
	"exec[lv][ep]",
	"execvpe",
	"execveat",
	"fexecve",
	"*longjmp",
	"__longjmp_chk",
	"setcontext",
	"pthread_exit",
	"thrd_exit",
	"err",
	"errx",
	"verr",
	"verrx",
	"__assert_fail",
	"__cxa_throw",
	"__cxa_rethrow",
	"std::__throw_*",
	"_Unwind_RaiseException",
	"_Unwind_Resume*",
	"_Unwind_ForcedUnwind",
	"__libc_start_main",
};

bool function_never_returns(const struct function *function)
{
	for (size_t i = 0; i < COUNT_OF(never_returning) && !function->is_region; i++)
		if (!fnmatch(never_returning[i], function->name, 0))
			return true;
	return false;
}

bool ending_is_cut_short(const struct ending *ending)
{
	return ending->after_exec || ending->outcome > OUTCOME_EXIT;
}

struct words ending_words(const struct ending *ending)
{
	static const char *const phrases[] = {
		[OUTCOME_UNKNOWN] = "ending unknown",
		[OUTCOME_RUNNING] = "still running",
		[OUTCOME_DETACHED] = "detached",
		[OUTCOME_EXIT] = "exit",
		[OUTCOME_EXIT_NOW] = "_exit",
		[OUTCOME_ABORT] = "abort",
		[OUTCOME_SIGNAL] = "signal",
		[OUTCOME_KILLED] = "a kill or a crash",
		[OUTCOME_EXEC] = "exec",
	};
	const char *signal =
		ending->outcome == OUTCOME_SIGNAL ? sigabbrev_np(ending->status) : NULL;
	AUTO_FREE char *text = NULL;

	words_append(&text, "%s%s", ending_is_cut_short(ending) ? "cut short by " : "",
		     ending->after_exec && ending->outcome != OUTCOME_EXEC ? "exec, then " : "");
	if (signal)
		words_append(&text, "SIG%s", signal);
	else if (ending->has_status)
		words_append(&text, "%s%s %d", phrases[ending->outcome],
			     ending->outcome == OUTCOME_EXEC ? ", then exit" : "", ending->status);
	else
		words_append(&text, "%s", phrases[ending->outcome]);
	return words_format("%s", text);
}
