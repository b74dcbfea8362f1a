#include "profile/ending.h"
#include <fnmatch.h>
#include <signal.h>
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

#define NAMED(name) [SIG##name] = #name

/* glibc has sigabbrev_np() only from 2.32. */
static const char *signal_name(unsigned number)
{
	static const char *const names[] = {
		NAMED(HUP),  NAMED(INT),    NAMED(QUIT), NAMED(ILL),	NAMED(TRAP), NAMED(ABRT),
		NAMED(BUS),  NAMED(FPE),    NAMED(KILL), NAMED(USR1),	NAMED(SEGV), NAMED(USR2),
		NAMED(PIPE), NAMED(ALRM),   NAMED(TERM), NAMED(STKFLT), NAMED(CHLD), NAMED(CONT),
		NAMED(STOP), NAMED(TSTP),   NAMED(TTIN), NAMED(TTOU),	NAMED(URG),  NAMED(XCPU),
		NAMED(XFSZ), NAMED(VTALRM), NAMED(PROF), NAMED(WINCH),	NAMED(POLL), NAMED(PWR),
		NAMED(SYS),
	};

	return number < COUNT_OF(names) ? names[number] : NULL;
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
	const char *signal = ending->outcome == OUTCOME_SIGNAL ? signal_name(ending->status) : NULL;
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
