#include "diagnosis/overdue.h"
#include <fnmatch.h>
#include <math.h>
#include <string.h>

/* A thread can be kept from its CPU for a good part of this. */
#define LEAST_AGE_NS 250e6
/* A call is overdue once it has outlasted all before it, and this many times their 99th percentile.
 */
#define TIMES_P99 10

enum habit {
	HABIT_IDLE,    /* It waits for work, however short its calls were under load. */
	HABIT_INPUT,   /* It may wait for work at one place, and never at another. */
	HABIT_BRIEF,   /* Even a first call should be over soon. */
	HABIT_LOCK,    /* The same, and a process does not die of it. */
	HABIT_UNKNOWN, /* Only earlier calls can say. A first one may be the program's main loop. */
};

/* All lists leave out leading underscores. */
static const char *const lock_names[] = { "pthread_*lock", "mtx_*lock",
					  "omp_set_*lock", "cxa_guard_acquire",
					  "pthread_once",  "flock",
					  "lockf*",	   NULL };

static const char *const brief_names[] = { "write",   "writev", "pwrite*",     "send*",
					   "connect", "f*sync", "getaddrinfo", NULL };

static const char *const input_names[] = { "read",	"read_chk",   "readv",	      "recv*",
					   "fget[cs]*", "fread*",     "getc*",	      "getline",
					   "getdelim",	"*[_f]scanf", "scanf",	      "uflow",
					   "*sleep",	"SSL_read*",  "eventfd_read", "splice",
					   NULL };

static const char *const idle_names[] = { "epoll_*wait*",
					  "poll",
					  "poll_chk",
					  "ppoll*",
					  "select",
					  "pselect",
					  "accept*",
					  "pthread_cond_*wait",
					  "cnd_*wait",
					  "sem_*wait",
					  "sem*op",
					  "pthread_*join*",
					  "thrd_join",
					  "pause",
					  "sig*wait*",
					  "sigsuspend",
					  "wait",
					  "wait[pi34]*",
					  "syscall",
					  "msgrcv",
					  "mq_*receive",
					  "io_*getevents",
					  "aio_suspend*",
					  "io_uring_*wait*",
					  "std::condition_variable::wait*",
					  "std::thread::join*",
					  "swapcontext",
					  NULL };

static const char *const *const names_by_habit[HABIT_UNKNOWN] = {
	[HABIT_IDLE] = idle_names,
	[HABIT_INPUT] = input_names,
	[HABIT_BRIEF] = brief_names,
	[HABIT_LOCK] = lock_names,
};

static bool is_among(const char *name, const char *const *patterns)
{
	while (*patterns && fnmatch(*patterns, name + strspn(name, "_"), 0))
		patterns++;
	return *patterns;
}

static const struct function *function_of(const struct open_call *open)
{
	return open->call.site->definition->function;
}

static enum habit habit_of(const struct open_call *open)
{
	const struct function *function = function_of(open);

	for (size_t habit = 0; habit < COUNT_OF(names_by_habit) && !function->is_region; habit++)
		if (is_among(function->name, names_by_habit[habit]))
			return habit;
	return HABIT_UNKNOWN;
}

static bool is_overdue(const struct open_call *open, enum habit habit)
{
	if (habit == HABIT_IDLE || (habit == HABIT_INPUT && !open->site_has_returned))
		return false;
	/* Any other call may be what killed its process, long before the run ended. */
	if (open->age_is_estimate && habit != HABIT_LOCK)
		return false;
	if (!open->usual.calls)
		return habit != HABIT_UNKNOWN;
	return open->age_ns > fmax(open->usual.max_ns, TIMES_P99 * open->usual.p99_ns);
}

/* What the calls further in on the same thread have shown. */
struct verdict {
	const struct thread *thread;
	bool is_idle; /* It waits for work where it has before, and so do the functions around. */
	bool has_blamed;
};

static struct judged_call judge(const struct open_call *open, struct verdict *verdict)
{
	struct judged_call judged = { .open = open };

	if (verdict->thread != open->call.thread)
		*verdict = (struct verdict){ .thread = open->call.thread };
	if (!(open->age_ns >= LEAST_AGE_NS))
		return judged;

	enum habit habit = habit_of(open);

	/* Nobody marks a region around a wait for work. */
	judged.is_overdue =
		is_overdue(open, habit) && (!verdict->is_idle || function_of(open)->is_region);
	judged.is_blamed = judged.is_overdue && !verdict->has_blamed &&
			   open->call.site->definition->is_selected;
	verdict->has_blamed |= judged.is_blamed;
	verdict->is_idle |= habit == HABIT_IDLE && open->site_has_returned;
	return judged;
}

static int compare_judged(const void *left_call, const void *right_call)
{
	const struct judged_call *left = left_call;
	const struct judged_call *right = right_call;

	return COMPARE(right->is_overdue, left->is_overdue) ?:
	       COMPARE(fmax(right->open->age_ns, 0), fmax(left->open->age_ns, 0)) ?:
	       COMPARE(left->open->call.depth, right->open->call.depth);
}

void overdue_judge(const struct profile *profile, judged_call_array *calls)
{
	struct verdict verdict = { 0 };

	ARRAY_EACH(run, &profile->runs) {
		ARRAY_EACH(open, &run->open_calls) {
			struct judged_call judged = judge(open, &verdict);

			if (open->call.site->definition->is_selected)
				ARRAY_ADD(calls, judged);
		}
	}
	ARRAY_SORT(calls, compare_judged);
}
