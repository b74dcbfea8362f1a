#include "record/spell.h"
#include "base/file.h"
#include "base/sys.h"
#include "record/calibrate.h"
#include "run/clock.h"
#include "run/run.h"
#include "shared/text/text.h"
#include <sys/resource.h>

/* Interrupts and the clocks' own disagreement explain less than this. */
#define NOTABLE_PER_MS 10

/* A shorter life is not worth opening a file for. */
#define NOTABLE_LIFE_MS 20

uint64_t spell_cpu_ticks(void)
{
	uint64_t ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);

	return ns / NS_PER_MS * calibrate_ticks_per_ms() +
	       ns % NS_PER_MS * calibrate_ticks_per_ms() / NS_PER_MS;
}

void spell_begin(struct spell *spell)
{
	*spell = (struct spell){ .start_ticks = clock_now(), .start_cpu_ticks = spell_cpu_ticks() };
	spell->first_ticks = spell->start_ticks;
}

static void add_wait(struct spell *spell, uint64_t ns)
{
	spell->waited_ns += ns;
	__atomic_add_fetch(&run.header->cpu_wait_ns, ns, __ATOMIC_RELAXED);
}

static void find_cause(struct spell *spell)
{
	struct rusage usage;

	usage.ru_nvcsw = usage.ru_nivcsw = 0;
	if (sys(SYS_getrusage, RUSAGE_THREAD, &usage))
		return;
	spell->has_slept = (uint64_t)usage.ru_nvcsw != spell->sleeps;
	spell->was_preempted = (uint64_t)usage.ru_nivcsw != spell->preemptions;
	spell->sleeps = usage.ru_nvcsw;
	spell->preemptions = usage.ru_nivcsw;
	if (spell->was_preempted && !spell->has_slept)
		add_wait(spell, spell->off_cpu_ticks * NS_PER_MS / calibrate_ticks_per_ms());
}

void spell_end(struct spell *spell)
{
	uint64_t ticks = clock_now();
	uint64_t cpu_ticks = spell_cpu_ticks();
	uint64_t wall_ticks = ticks - spell->start_ticks;

	spell->cpu_ticks = cpu_ticks && cpu_ticks - spell->start_cpu_ticks < wall_ticks
				   ? cpu_ticks - spell->start_cpu_ticks
				   : wall_ticks;
	spell->off_cpu_ticks = wall_ticks - spell->cpu_ticks;
	spell->has_slept = spell->was_preempted = false;
	spell->start_ticks = ticks;
	spell->start_cpu_ticks = cpu_ticks;
	if (spell->off_cpu_ticks > calibrate_ticks_per_ms() / NOTABLE_PER_MS)
		find_cause(spell);
}

void spell_end_last(struct spell *spell)
{
	/* Time on a CPU, time spent waiting for one, and the number of turns. */
	char text[3 * sizeof("18446744073709551615")];
	const char *rest;
	uint64_t ns;

	if (clock_now() - spell->first_ticks < NOTABLE_LIFE_MS * calibrate_ticks_per_ms()) {
		spell->was_preempted = false;
		return;
	}
	spell_end(spell);
	if (file_read_short("/proc/thread-self/schedstat", text, sizeof(text)) &&
	    (rest = text_read_number(text, 10, &ns)) && *rest &&
	    text_read_number(rest + 1, 10, &ns) && ns > spell->waited_ns)
		add_wait(spell, ns - spell->waited_ns);
}
