#include "run/clock.h"
#include "base/file.h"
#include "base/sys.h"
#include "elf/system.h"
#include "shared/cpu/clock_choice.h"
#include "shared/cpu/cpu_model.h"
#include <string.h>
#include <sys/time.h>

#define US_PER_SECOND 1000000
#define PAIR_ATTEMPTS 3

uint8_t clock_way;

static uint64_t read_ns(clockid_t clock)
{
	struct timespec now = { 0 };

	if (clock_way == CLOCK_WAY_NONE || !system_functions.vdso_clock_gettime ||
	    system_functions.vdso_clock_gettime(clock, &now) != 0)
		return sys_clock_ns(clock);
	return timespec_ns(now);
}

static uint64_t read_us(void)
{
	struct timeval now = { 0 };

	if (system_functions.vdso_gettimeofday)
		system_functions.vdso_gettimeofday(&now, NULL);
	else
		sys(SYS_gettimeofday, &now, NULL);
	return (uint64_t)now.tv_sec * US_PER_SECOND + now.tv_usec;
}

uint64_t clock_monotonic_raw_ns(void)
{
	return read_ns(CLOCK_MONOTONIC_RAW);
}

uint64_t clock_now(void)
{
	if (clock_way == CLOCK_WAY_NONE)
		return EVENT_SKIPPED;
	if (clock_way == CLOCK_WAY_MONOTONIC)
		return read_ns(CLOCK_MONOTONIC);
	return clock_way == CLOCK_WAY_GETTIMEOFDAY ? read_us() : tscprof_counter();
}

/* The kernel's clocks wait for earlier instructions themselves, but hold no later ones back. */
uint64_t clock_begin_otherwise(void)
{
	if (clock_way == CLOCK_WAY_SERIALIZED) {
		arch_serialize();
		return tscprof_counter();
	}

	uint64_t ticks = clock_now();

	tscprof_fence_();
	return ticks;
}

uint64_t clock_end_otherwise(void)
{
	if (clock_way != CLOCK_WAY_SERIALIZED)
		return clock_now();

	uint64_t ticks = tscprof_counter_end();

	arch_serialize();
	return ticks;
}

static uint64_t read_in_order(void)
{
	tscprof_fence_();
	return clock_now();
}

/* The narrowest of a few brackets, since the first is cold and any may be interrupted. */
void clock_pair(uint64_t *ticks, uint64_t *monotonic_ns)
{
	uint64_t narrowest = UINT64_MAX;

	for (int i = 0; i < PAIR_ATTEMPTS; i++) {
		uint64_t before = read_in_order();
		uint64_t ns = clock_monotonic_raw_ns();
		uint64_t width = read_in_order() - before;

		if (width <= narrowest) {
			narrowest = width;
			*ticks = before + width / 2;
			*monotonic_ns = ns;
		}
	}
}

void clock_note_drift(struct trace_header *header, uint64_t ticks, uint64_t monotonic_ns)
{
	header->drift_ns = (int64_t)(read_ns(CLOCK_REALTIME) - header->start_realtime_ns -
				     (monotonic_ns - header->start_monotonic_ns));
	header->drift_ticks = ticks;
}

void clock_adopt(const struct trace_header *header)
{
	if (header->clock == TRACE_CLOCK_MONOTONIC)
		clock_way = CLOCK_WAY_MONOTONIC;
	else if (header->clock == TRACE_CLOCK_GETTIMEOFDAY)
		clock_way = CLOCK_WAY_GETTIMEOFDAY;
	else if (header->fence == TRACE_FENCE_CPUID)
		clock_way = CLOCK_WAY_SERIALIZED;
	else
		clock_way =
			header->fence == TRACE_FENCE_NONE ? CLOCK_WAY_UNFENCED : CLOCK_WAY_FENCED;
}

static struct clock_facts read_facts(struct trace_header *header)
{
	file_read_short(CLOCKSOURCE_PATH, header->clocksource, sizeof(header->clocksource));

	char *newline = strchr(header->clocksource, '\n');
	struct clock_facts facts = { header->clocksource, cpu_counter_is_invariant() };

	if (newline)
		*newline = '\0';
	if (facts.is_invariant)
		header->flags |= RUN_INVARIANT_COUNTER;
	cpu_name(header->cpu, sizeof(header->cpu));
	return facts;
}

void clock_choose(struct trace_header *header, enum setting_clock choice)
{
	struct clock_facts facts = read_facts(header);

	if (choice == CLOCK_CHOICE_AUTO && !clock_judge(facts).trusts_counter) {
		header->flags |= RUN_CLOCK_FALLBACK;
		choice = CLOCK_CHOICE_MONOTONIC;
	}
	if (choice == CLOCK_CHOICE_MONOTONIC)
		header->clock = TRACE_CLOCK_MONOTONIC;
	if (choice == CLOCK_CHOICE_GETTIMEOFDAY)
		header->clock = TRACE_CLOCK_GETTIMEOFDAY;
	clock_adopt(header);
	header->step_ticks = tscprof_step_(read_in_order);
}
