/* Which of the events asked for are missing or partial, why, and how to get them. */
#include "diagnosis/warnings.h"
#include "profile/counts.h"
#include "shared/cpu/counter_list.h"
#include <errno.h>

static char *unknown_name(const char *name)
{
	const char *meant = counter_nearest_name(span_of(name));

	if (meant)
		return memory_format("no event has that name; did you mean '%s'?", meant);
	return memory_copy_string(
		"the library knows no such event; to use the names that libpfm4 knows, record with tscprof --counters");
}

static char *forbidden(const struct run *run, const char *what)
{
	if (run->perf_event_paranoid == PARANOID_UNKNOWN || run->perf_event_paranoid <= 1)
		return memory_format(
			"%s; a container or sandbox must allow perf_event_open (in Docker, --cap-add=PERFMON)",
			what);
	return memory_format(
		"%s, and kernel.perf_event_paranoid is %d; lower it to 1 with sysctl, or run with CAP_PERFMON",
		what, run->perf_event_paranoid);
}

static char *cause_of(const struct run *run, const struct trace_counter *counter)
{
	static const struct {
		int error;
		const char *cause;
	} causes[] = {
		{ COUNTER_NO_PMU,
		  "the machine has no hardware counters (no PMU); use bare metal, or a virtual machine that passes its PMU through. page-faults, context-switches and task-clock need none" },
		{ COUNTER_GROUP_FULL,
		  "the CPU cannot count that together with the events before it; count it in a run of its own" },
		{ COUNTER_TOO_MANY,
		  "the list is too long, from this event on; count the rest in another run" },
		{ COUNTER_UNKNOWN_FILTER,
		  "a seccomp filter that was there before the run might kill the program for perf_event_open; run without it (in Docker, --security-opt seccomp=unconfined)" },
		{ ENOENT, "this CPU or kernel has no such event; `perf list` shows those it has" },
		{ ENOSYS, "the kernel has no perf_event_open; it needs CONFIG_PERF_EVENTS" },
		{ ENOMEM,
		  "no more memory may be locked; raise kernel.perf_event_mlock_kb or ulimit -l" },
	};

	if (counter->error == COUNTER_UNKNOWN_NAME)
		return unknown_name(counter->name);
	if (counter->error == COUNTER_UNKNOWN_CPU)
		return memory_format(
			"no top-down events are known for this CPU (%s); it takes an Intel Core or Xeon from Sandy Bridge to Granite Rapids, or AMD Zen 4 or 5. Try stalled-cycles-frontend, or raw codes",
			run->cpu);
	if (counter->error == EACCES || counter->error == EPERM)
		return forbidden(run, "permission was denied");
	for (size_t i = 0; i < COUNT_OF(causes); i++)
		if (causes[i].error == counter->error)
			return memory_copy_string(causes[i].cause);
	return memory_format("perf_event_open refused: %s", strerror(counter->error));
}

/* What is wrong with one event, or NULL. `lead` is set to how wrong. */
static char *fault_of(const struct run *run, const struct trace_counter *counter, const char **lead)
{
	*lead = "not counted";
	if (counter->error)
		return cause_of(run, counter);
	*lead = "overstated";
	if (!counter->rounds)
		return memory_copy_string("the probe's own share could not be measured");
	*lead = "counted in user mode only";
	return counter->flags & COUNTER_KERNEL_DENIED
		       ? forbidden(run, "the kernel's share was denied")
		       : NULL;
}

struct fault {
	const char *lead;
	char *cause;
	name_array events;
};

typedef ARRAY(struct fault) fault_array;

/* Takes `cause`. */
static void add_fault(fault_array *faults, const char *lead, char *cause, const char *event)
{
	size_t at = 0;

	while (at < faults->count && strcmp(faults->items[at].cause, cause) != 0)
		at++;
	if (at < faults->count)
		free(cause);
	else
		ARRAY_ADD(faults, (struct fault){ .lead = lead, .cause = cause });
	if (names_find(faults->items[at].events.items, faults->items[at].events.count, event) < 0)
		ARRAY_ADD(&faults->items[at].events, event);
}

static void warn_of_events(struct profile *profile)
{
	AUTO_ARRAY fault_array faults = { 0 };

	ARRAY_EACH(run, &profile->runs) {
		ARRAY_EACH(counter, &run->counters) {
			const char *lead;
			char *cause = fault_of(run, counter, &lead);

			if (cause)
				add_fault(&faults, lead, cause,
					  topdown_owns_event(counter->name) ? COUNTER_TOPDOWN
									    : counter->name);
		}
	}
	ARRAY_EACH(fault, &faults) {
		AUTO_FREE char *names = NULL;

		ARRAY_EACH(event, &fault->events)
			words_append(&names, "%s%s", names ? ", " : "", *event);
		profile_warn(profile, "%s %s: %s", names, fault->lead, fault->cause);
		free(fault->cause);
		ARRAY_FREE(&fault->events);
	}
}

static void warn_of_set_aside_calls(struct profile *profile)
{
	uint64_t calls = 0;

	ROW_EACH(row, &profile->rows) {
		const struct counter_figures *counters = row->figures.counters;

		calls += counters ? counters->set_aside_calls : 0;
	}
	if (calls)
		profile_warn(
			profile,
			"%s set aside, so timed but in no counter's figures: the counters were multiplexed out or could not be read. If it is many, count fewer events, stop other profilers, or set kernel.nmi_watchdog=0",
			words_count(calls, "call").text);
}

static bool has_readings_of(const struct run *run, const char *event)
{
	ARRAY_EACH(counter, &run->counters)
		if (!counter->error && !strcmp(counter->name, event))
			return true;
	return false;
}

static void warn_of_partial_events(struct profile *profile)
{
	struct word_list partial = { 0 };

	for (size_t i = 0; i < profile->registry.event_count; i++) {
		const char *event = profile->registry.events[i];
		size_t runs = 0;

		ARRAY_EACH(run, &profile->runs)
			runs += has_readings_of(run, event);
		if (runs && runs < profile->runs.count)
			word_list_add(&partial, "%s", event);
	}
	profile_warn_of_list(profile, "counted in only some of these traces, and summed over those",
			     &partial);
	if (profile->registry.event_count == REGISTRY_MAX_EVENTS)
		profile_warn(profile, "of these traces' events, only the first %d are shown",
			     REGISTRY_MAX_EVENTS);
}

void warn_of_counters(struct profile *profile)
{
	warn_of_events(profile);
	warn_of_set_aside_calls(profile);
	warn_of_partial_events(profile);
}
