/* The counted events of a row's calls, and what follows from them. */
#include "profile/counts.h"
#include "shared/cpu/counter_event.h"
#include "views/report/row_columns.h"

#define PER_CALL "/call"
#define PER_CALL_DISPENSABILITY 3

static struct datum marked(const struct row_cell *cell, double number, int event)
{
	struct datum datum = datum_number(number);

	if (counts_cannot_resolve(&cell->row->figures, event))
		datum.mark = MARK_UNRESOLVED;
	else if (cell->row->figures.is_estimate)
		datum.mark = MARK_ESTIMATE;
	return datum;
}

static struct datum total(const struct row_cell *cell)
{
	int event = (int)cell->argument;

	return marked(cell, round(counts_total(&cell->row->figures, event)), event);
}

static struct datum per_call(const struct row_cell *cell)
{
	int event = (int)cell->argument;

	return marked(cell, counts_per_call(&cell->row->figures, event), event);
}

static struct datum cpi(const struct row_cell *cell)
{
	const struct registry *registry = &cell->profile->registry;

	return marked(cell, counts_cycles_per_instruction(registry, &cell->row->figures),
		      counts_find_event(registry, COUNTER_CYCLES));
}

static struct datum share(const struct row_cell *cell)
{
	const struct registry *registry = &cell->profile->registry;

	return marked(cell,
		      100 * counts_topdown_share(registry, &cell->row->figures, cell->argument),
		      counts_find_event(registry, COUNTER_CYCLES));
}

static struct datum set_aside(const struct row_cell *cell)
{
	const struct counter_figures *counters = cell->row->figures.counters;

	return datum_count(counters ? counters->set_aside_calls : 0);
}

#define SHARE_COLUMN(key, heading, which)                                    \
	{                                                                    \
		{ key, heading, STYLE_PERCENT, 0, "topdown" }, share, which, \
			.hides_if_empty = true                               \
	}

static const struct row_column share_columns[] = {
	SHARE_COLUMN("retiring", "%RETIRING", SHARE_RETIRING),
	SHARE_COLUMN("bad_speculation", "%BAD-SPEC", SHARE_BAD_SPECULATION),
	SHARE_COLUMN("front_end", "%FRONT-END", SHARE_FRONT_END),
	SHARE_COLUMN("back_end", "%BACK-END", SHARE_BACK_END),
	SHARE_COLUMN("smt_contention", "%SMT", SHARE_SIBLING),
};

/* The registry lends its strings, and is otherwise unchanged. */
static const char *keep(const struct profile *profile, char *string)
{
	const char *kept = registry_string((struct registry *)&profile->registry, string);

	free(string);
	return kept;
}

static void add_event(const struct profile *profile, size_t event, row_column_array *columns)
{
	const char *name = profile->registry.events[event];
	bool is_time = counts_event_is_time(name);
	/* Text already has these, as shares or in TOTAL and MEAN. */
	bool is_extra = topdown_owns_event(name) ||
			(!strcmp(name, COUNTER_CYCLES) && profile->unit == UNIT_CYCLES);
	char *heading = memory_copy_string(name);

	for (char *at = heading; *at; at++)
		*at = ascii_upper(*at);

	struct row_column added[] = {
		{ { name, keep(profile, heading), is_time ? STYLE_NS : STYLE_AMOUNT, 0,
		    "counters" },
		  total,
		  event,
		  .is_extra = is_extra },
		{ { keep(profile, memory_format("%s" PER_CALL, name)), "/CALL",
		    is_time ? STYLE_NS : STYLE_RATIO, PER_CALL_DISPENSABILITY, "per_call" },
		  per_call,
		  event,
		  .is_extra = is_extra },
	};

	row_columns_append(columns, added, COUNT_OF(added));
}

static bool has_set_aside_calls(const struct profile *profile)
{
	ROW_EACH(row, &profile->rows)
		if (set_aside(&(struct row_cell){ .row = row }).count)
			return true;
	return false;
}

void row_columns_add_counters(const struct profile *profile, row_column_array *columns)
{
	const struct registry *registry = &profile->registry;
	bool has_shares = false;

	for (size_t i = 0; i < registry->event_count; i++) {
		add_event(profile, i, columns);
		has_shares |= topdown_owns_event(registry->events[i]);
	}
	if (counts_find_event(registry, COUNTER_CYCLES) >= 0 &&
	    counts_find_event(registry, COUNTER_INSTRUCTIONS) >= 0)
		ARRAY_ADD(columns,
			  (struct row_column){ COLUMN("cpi", "CPI", STYLE_RATIO, 0), .read = cpi });
	if (has_shares)
		row_columns_append(columns, share_columns, COUNT_OF(share_columns));
	if (registry->event_count)
		ARRAY_ADD(columns, (struct row_column){
					   COLUMN("set_aside", "SET-ASIDE", STYLE_COUNT, 0),
					   set_aside, .is_extra = !has_set_aside_calls(profile) });
}
