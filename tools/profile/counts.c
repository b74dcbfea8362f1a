#include "profile/counts.h"
#include "shared/cpu/counter_list.h"
#include "shared/settings/setting_table.h"
#include <math.h>
#include <unistd.h>

/* The probes' own counts vary by about this share from what was measured of them. */
#define PROBE_UNCERTAINTY 0.25

int counts_add_event(struct registry *registry, const char *name)
{
	int event = registry_event(registry, name);

	if (!strcmp(name, COUNTER_TASK_CLOCK))
		registry_event(registry, EVENT_OFF_CPU);
	return event;
}

void counts_expect_events(struct registry *registry)
{
	char variable[SETTING_MAX_VARIABLE_BYTES];
	struct text text = text_over(variable, sizeof(variable));
	struct counter_list list;

	setting_add_variable_name(&text, &setting_table[SETTING_ID_counters]);

	const char *names = settings_variable_value(environ, variable);

	counter_list_parse(names ? names : "", cpu_model_here(), &list);
	for (uint32_t i = 0; i < list.count; i++)
		counts_add_event(registry, list.counters[i].name);
}

int counts_find_event(const struct registry *registry, const char *name)
{
	return names_find(registry->events, registry->event_count, name);
}

bool counts_event_is_time(const char *name)
{
	return !strcmp(name, COUNTER_TASK_CLOCK) || !strcmp(name, EVENT_OFF_CPU);
}

static const struct event_figures *figures_of(const struct figures *figures, int event)
{
	static const struct event_figures none;

	return figures->counters && event >= 0 ? &figures->counters->events[event] : &none;
}

double counts_total(const struct figures *figures, int event)
{
	const struct event_figures *counts = figures_of(figures, event);

	return counts->outermost_calls > 0 ? fmax(counts->outermost_sum, 0) : NAN;
}

double counts_per_call(const struct figures *figures, int event)
{
	const struct event_figures *counts = figures_of(figures, event);

	return counts->calls > 0 ? fmax(counts->sum, 0) / counts->calls : NAN;
}

bool counts_cannot_resolve(const struct figures *figures, int event)
{
	const struct event_figures *counts = figures_of(figures, event);

	return counts->sum < PROBE_UNCERTAINTY * counts->probe_sum;
}

/*
 * Two clocks never agree exactly, and over many short calls the error adds up. So a difference that
 * is small beside the probes' own time counts as 0.
 */
double counts_off_cpu_ns(double elapsed_ns, double cpu_ns, double probe_cpu_ns)
{
	double ns = elapsed_ns - fmax(cpu_ns, 0);

	return ns > PROBE_UNCERTAINTY * probe_cpu_ns ? ns : 0;
}

struct counted {
	const struct registry *registry;
	const struct figures *figures;
};

static double per_call_by_name(const void *context, const char *name)
{
	const struct counted *counted = context;

	return counts_per_call(counted->figures, counts_find_event(counted->registry, name));
}

double counts_cycles_per_instruction(const struct registry *registry, const struct figures *figures)
{
	struct counted counted = { registry, figures };
	double instructions = per_call_by_name(&counted, COUNTER_INSTRUCTIONS);

	return instructions > 0 ? per_call_by_name(&counted, COUNTER_CYCLES) / instructions : NAN;
}

double counts_topdown_share(const struct registry *registry, const struct figures *figures,
			    enum topdown_share share)
{
	double shares[SHARE_COUNT];

	topdown_shares(per_call_by_name, &(struct counted){ registry, figures }, shares);
	return shares[share];
}
