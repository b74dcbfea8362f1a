/* What is wrong with each trace on its own: its file, its ending and its losses. */
#include "diagnosis/warnings.h"
#include "profile/ending.h"
#include <inttypes.h>

/* Thousands of ranks tend to share one complaint. */
#define MAX_RUNS_PER_COMPLAINT 3

/* Returns a sentence from the heap, or NULL. */
typedef char *complaint(const struct run *run);

static char *damage(const struct run *run)
{
	if (run->missing_bytes)
		return memory_format(
			"the trace is truncated: it lacks its last %s, so the figures may be incomplete",
			words_count(run->missing_bytes, "byte").text);
	if (!run->damage.count)
		return NULL;
	return memory_format("the trace is damaged in %s, first in a %s at byte %" PRIu64
			     "; only what is sound is reported",
			     words_count(run->damage.count, "place").text, run->damage.first_part,
			     run->damage.first_offset);
}

static char *moved(const struct run *run)
{
	if (!*run->moved_to)
		return NULL;
	return memory_format(
		"this file is only a placeholder: the calls are in %s, which cannot be read",
		run->moved_to);
}

static void add_counted(struct word_list *names, const char *name, uint64_t count)
{
	if (count == 1)
		word_list_add(names, "%s", name);
	else
		word_list_add(names, "%s (%s)", name, words_number(count).text);
}

static char *with_calls_in_flight(const struct run *run, char *sentence)
{
	struct word_list names = { 0 };

	ARRAY_EACH(open, &run->in_flight)
		if (open->function->is_selected)
			add_counted(&names, open->function->name, open->count);
	if (run->in_flight.count && !names.count)
		return sentence;

	AUTO_FREE char *text = word_list_take(&names);

	if (*text)
		words_append(&sentence, "; in flight, so counted but not timed: %s", text);
	if (run_unseen_time(run))
		words_append(&sentence, "; a call that began %s is unknown, and may be in flight",
			     run_unseen_time(run));
	else if (!*text)
		words_append(&sentence, "; no %scall was in flight",
			     run->skipped_calls ? "timed " : "");
	return sentence;
}

/*
 * Shells end in _exit, and programs such as env in an exec. Warn of those only if a call was open.
 */
static bool ending_is_news(const struct run *run)
{
	if (run->ending.outcome > OUTCOME_EXIT && run->ending.outcome != OUTCOME_EXIT_NOW)
		return true;
	ARRAY_EACH(open, &run->in_flight)
		if (open->function->is_selected && !function_never_returns(open->function))
			return ending_is_cut_short(&run->ending);
	return false;
}

static char *ending(const struct run *run)
{
	const struct ending *ending = &run->ending;
	char *sentence = NULL;

	if (run->flags & RUN_ONLY_SAMPLED)
		return NULL;
	if (ending->outcome == OUTCOME_RUNNING || ending->running)
		words_append(&sentence, "the run is still running, so these figures are partial");
	if (ending_is_news(run))
		words_append(&sentence, "%s was %s", sentence ? "; its first program" : "the run",
			     ending_words(ending).text);
	if (ending->killed)
		words_append(&sentence, "%s%s cut short by a kill or a crash", sentence ? "; " : "",
			     words_count(ending->killed, "child process").text);
	return sentence ? with_calls_in_flight(run, sentence) : NULL;
}

static char *missing_annexes(const struct run *run)
{
	if (!run->missing_annexes)
		return NULL;
	return memory_format(
		"the calls of programs that ran as another user are in %s, which cannot be read; copy it beside the trace",
		run->missing_annexes);
}

static const struct obstacle {
	unsigned flags;
	const char *cause;
	const char *remedy;
} obstacles[] = {
	{ LAUNCH_NO_VARIABLES, "started without the run's LD_PRELOAD or TSCPROF_RUN variables",
	  "have the parent pass on LD_PRELOAD and every TSCPROF_ variable, as `env NAME;` does in nginx.conf" },
	{ LAUNCH_OTHER_SETTINGS, "given other TSCPROF_ settings or an MPI rank",
	  "such a program writes a trace of its own, so to include it, have the parent pass on every TSCPROF_ variable" },
	{ LAUNCH_NO_LIBRARY, "started as a user, or in a root, that cannot read libtscprof.so",
	  "install tscprof where it can" },
	{ LAUNCH_NO_ACCESS, "started without access to the trace",
	  "start tscprof after the change of root or user" },
	{ FOUND_ATTACHED, "started after the attach, which follows forks but no new program",
	  NULL },
	{ FOUND_STATIC, "statically linked",
	  "if it starts the program that you want, put tscprof after it" },
	{ FOUND_MUSL, "linked with musl", "timing needs glibc" },
	{ FOUND_SET_ID, "setuid or setgid",
	  "if it starts the program that you want, put tscprof after it" },
	{ LAUNCH_NO_OBSTACLE, "static, setuid or sandboxed", NULL },
	/* Up to version 2, a trace did not tell these apart. */
	{ LAUNCH_OTHER_ENVIRONMENT,
	  "started without the run's LD_PRELOAD and TSCPROF_ variables, or with other ones", NULL },
	{ 0, "static, setuid, sandboxed, an MPI rank, or given another environment", NULL },
};

static char *unrecorded_programs(const struct run *run, unsigned kind)
{
	const struct obstacle *obstacle = &obstacles[kind];
	struct word_list names = { 0 };
	uint64_t count = 0;

	ARRAY_EACH(program, &run->unrecorded) {
		if ((run->flags & RUN_ATTACHED ? FOUND_ATTACHED : program->flags) !=
		    obstacle->flags)
			continue;
		add_counted(&names, *program->path ? program->path : "one started by descriptor",
			    program->count);
		count += program->count;
	}

	AUTO_FREE char *text = word_list_take(&names);

	if (!count)
		return NULL;
	return memory_format("%s %s not recorded (%s): %s%s%s", words_count(count, "program").text,
			     count == 1 ? "was" : "were", obstacle->cause, text,
			     obstacle->remedy ? "; " : "", obstacle->remedy ?: "");
}

static const struct loss {
	const char *noun;
	const char *fate;
} losses[LOSS_SLOTS_IN_HEADER] = {
	[LOSS_CALLS] = { "call", "lost for lack of room, and in no row" },
	[LOSS_DEFINITIONS] = { "selected function",
			       "left unwrapped for lack of room, or because some process could not patch it" },
	[LOSS_SLOTS] = { "GOT slot", "could not be written, so some calls were not seen" },
	[LOSS_OBJECTS] = { "loaded object", "could not be wrapped, so some calls were not seen" },
	[LOSS_ORPHANS] = { "process",
			   "went unrecorded, having come from a raw clone and made no call until its parent had ended and been merged" },
	[LOSS_PROCESSES] = { "process", "found no room in the trace, and went unrecorded" },
	[LOSS_NAMESPACES] = { "dlmopen call", "made: calls in other namespaces are not seen" },
	[LOSS_KEPT_EVENTS] = { "event",
			       "counted in the statistics, but not kept for TSCPROF_KEEP=all" },

	[LOSS_COUNTER_THREADS] = { "thread",
				   "ran without the counters, for lack of descriptors, privilege or lockable memory (ulimit -l)" },
	[LOSS_REGIONS] = { "region mark", "ignored for lack of a usable name or site" },
	[LOSS_FILTERED] = { "process", "had a seccomp filter that denied the profiler more room" },
	[LOSS_STOPPED] = { "process",
			   "forbade reading the counter, and recorded no calls from then on" },
	[LOSS_FOREIGN_CALLS] = { "call",
				 "made with a thread pointer that glibc did not set up, and in no row" },
};

static char *loss(const struct run *run, unsigned kind)
{
	const struct loss *known = &losses[kind];

	/* A list of names that was cut costs no calls, so only `tscreport symbols` speaks of it. */
	if (!run->losses[kind] || kind == LOSS_FINDINGS)
		return NULL;
	/*
	 * Most system calls that a filter denies do no harm, so warn only if room or calls were
	 * lost.
	 */
	if (kind == LOSS_FILTERED && !run->space_error && !run->losses[LOSS_CALLS])
		return NULL;
	if (!known->noun)
		return memory_format("%s of a kind that only a newer tscreport can name",
				     words_count(run->losses[kind], "loss").text);
	return memory_format("%s %s", words_count(run->losses[kind], known->noun).text,
			     known->fate);
}

static char *full_trace(const struct run *run)
{
	return run->space_error
		       ? memory_format("the trace could not grow: %s", strerror(run->space_error))
		       : NULL;
}

static char *unmeasured_probe(const struct run *run)
{
	if (!run->calls || run->clock.outer_ticks[PROBE_PLAIN].value > 0)
		return NULL;
	return memory_copy_string("the probe's cost was not measured, so the figures include it");
}

/* Waits of less than this share of the run, or this many nanoseconds, change little. */
#define NOTABLE_WAIT_SHARE 0.1
#define NOTABLE_WAIT_NS 1e7

static void warn_of_busy_machine(struct profile *profile)
{
	double wait_ns = 0;
	double elapsed_ns = 0;

	ARRAY_EACH(run, &profile->runs) {
		wait_ns += (double)run->cpu_wait_ns;
		elapsed_ns += run->elapsed_ns;
	}
	if (wait_ns >= NOTABLE_WAIT_NS && wait_ns >= NOTABLE_WAIT_SHARE * elapsed_ns)
		profile_warn(
			profile,
			"threads waited at least %s for a CPU, which is in totals, means and maxima; p50 is little affected",
			words_duration(wait_ns).text);
}

static char *only_sampled(const struct run *run)
{
	if (!(run->flags & (RUN_STATIC | RUN_MUSL)))
		return NULL;
	return memory_format(
		"calls were not timed, since the program is %s; `tscreport hot` lists its samples",
		run->flags & RUN_MUSL ? "linked with musl, and timing needs glibc"
				      : "statically linked and takes no preload");
}

static char *earlier_pointers(const struct run *run)
{
	if (!(run->flags & RUN_EARLIER_POINTERS))
		return NULL;
	return memory_copy_string(
		"the program uses dlsym, and calls through pointers that it got before the attach are seen only in patched functions; NAME@LIBRARY patches one");
}

static char *lost_shadow_stack(const struct run *run)
{
	if (!(run->flags & RUN_LOST_SHADOW_STACK))
		return NULL;
	return memory_copy_string(
		"GLIBC_TUNABLES asks for a shadow stack, but the program ran without one; libtscprof.so is not marked for that protection, so loading it turns it off");
}

static complaint *const complaints[] = {
	only_sampled,	  damage,	    moved,
	missing_annexes,  ending,	    full_trace,
	unmeasured_probe, earlier_pointers, lost_shadow_stack,
};

static char *own_complaint(const struct run *run, unsigned kind)
{
	return complaints[kind](run);
}

/* One complaint, over all the runs. */
struct chorus {
	unsigned said;
	struct word_list others;
};

static void add_voice(struct profile *profile, struct chorus *chorus, const struct run *run,
		      char *sentence)
{
	if (sentence && profile->runs.count == 1)
		profile_warn(profile, "%s", sentence);
	else if (sentence && chorus->said++ < MAX_RUNS_PER_COMPLAINT)
		profile_warn(profile, "%s: %s", run->path, sentence);
	else if (sentence)
		word_list_add(&chorus->others, "%s", run->path);
	free(sentence);
}

static void warn_of_kinds(struct profile *profile,
			  char *(*say)(const struct run *run, unsigned kind), unsigned kinds)
{
	for (unsigned kind = 0; kind < kinds; kind++) {
		struct chorus chorus = { 0 };

		ARRAY_EACH(run, &profile->runs)
			add_voice(profile, &chorus, run, say(run, kind));
		profile_warn_of_list(profile, "likewise", &chorus.others);
	}
}

void warn_of_runs(struct profile *profile)
{
	warn_of_kinds(profile, own_complaint, COUNT_OF(complaints));
	warn_of_kinds(profile, unrecorded_programs, COUNT_OF(obstacles));
	warn_of_kinds(profile, loss, COUNT_OF(losses));
	warn_of_busy_machine(profile);
}
