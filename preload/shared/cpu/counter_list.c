#include "shared/cpu/counter_list.h"
#include "shared/cpu/topdown_events.h"

static bool is_separator(char c)
{
	return c == ',' || ascii_is_space(c);
}

static bool is_in_word(char c)
{
	return !is_separator(c);
}

struct span counter_list_next(struct span *rest)
{
	span_take_while(rest, is_separator);
	return span_take_while(rest, is_in_word);
}

static void add(struct counter_list *list, struct trace_counter counter)
{
	for (uint32_t i = 0; i < list->count; i++)
		if (!strcmp(list->counters[i].name, counter.name))
			return;
	if (list->count < TRACE_MAX_COUNTERS)
		list->counters[list->count++] = counter;
	else
		list->counters[TRACE_MAX_COUNTERS - 1].error = COUNTER_TOO_MANY;
}

static void add_topdown(struct counter_list *list, struct cpu_model cpu)
{
	const struct topdown_method *method = topdown_method_for(cpu);

	if (!method)
		add(list, (struct trace_counter){ COUNTER_TOPDOWN, .error = COUNTER_UNKNOWN_CPU });
	for (int role = 0; method && role < TOPDOWN_ROLE_COUNT; role++)
		if (method->events[role].name)
			add(list, counter_from_event(&method->events[role]));
}

void counter_list_parse(const char *text, struct cpu_model cpu, struct counter_list *list)
{
	struct span rest = span_of(text);

	list->count = 0;
	for (struct span word; !span_is_empty(word = counter_list_next(&rest));) {
		if (span_equals_any_case(word, span_of(COUNTER_TOPDOWN)))
			add_topdown(list, cpu);
		else
			add(list, counter_from_word(word));
	}
}
