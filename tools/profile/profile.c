#include "profile/profile.h"
#include <math.h>

void profile_destroy(struct profile *profile)
{
	if (!profile)
		return;
	ARRAY_EACH(run, &profile->runs)
		run_deinit(run);
	ARRAY_FREE(&profile->runs);
	strings_free(&profile->warnings);
	row_table_deinit(&profile->rows);
	tree_deinit(&profile->tree);
	registry_deinit(&profile->registry);
	free(profile);
}

void profile_warn(struct profile *profile, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	ARRAY_ADD(&profile->warnings, memory_vformat(format, arguments));
	va_end(arguments);
}

void profile_warn_of_list(struct profile *profile, const char *lead, struct word_list *list)
{
	if (!list->count)
		return;

	AUTO_FREE char *items = word_list_take(list);

	profile_warn(profile, "%s: %s", lead, items);
}

bool profile_has_selected_calls(const struct profile *profile)
{
	INTERN_EACH(const struct definition, definition, &profile->registry.definitions)
		if (definition->is_selected && definition->calls)
			return true;
	return false;
}

struct time_span profile_window(const struct profile *profile)
{
	struct time_span span = { NAN, NAN };

	ARRAY_EACH(run, &profile->runs) {
		if (run->window.to_ns > run->window.from_ns) {
			span.from_ns = fmin(span.from_ns, run->window.from_ns);
			span.to_ns = fmax(span.to_ns, run->window.to_ns);
		}
	}
	return isnan(span.to_ns) ? (struct time_span){ 0 } : span;
}

struct time_span profile_window_asked(const struct profile *profile, const struct window *window)
{
	const struct run *last = &profile->runs.items[0];

	ARRAY_EACH(run, &profile->runs)
		if (run->start_ns + run->elapsed_ns > last->start_ns + last->elapsed_ns)
			last = run;
	return window_asked(window, last);
}

struct dated_span profile_whole_span(const struct profile *profile)
{
	struct time_span whole = { INFINITY, -INFINITY };

	ARRAY_EACH(run, &profile->runs) {
		whole.from_ns = fmin(whole.from_ns, run->start_ns);
		whole.to_ns = fmax(whole.to_ns, run->start_ns + run->elapsed_ns);
	}
	return window_dated(whole, &profile->runs.items[0]);
}

struct error *profile_check_time_axis(const struct profile *profile)
{
	ARRAY_EACH(run, &profile->runs)
		if (!run_has_time_axis(run))
			return error_create("%s does not say when its calls were made, as %s",
					    run->path,
					    run->version < 3 ? "an older tscprof recorded it"
					    : run->flags & RUN_ONLY_SAMPLED
						    ? "it holds only instruction samples"
						    : "its clock was never measured");
	return NULL;
}

bool profile_skips_calls(const struct profile *profile)
{
	ARRAY_EACH(run, &profile->runs)
		if (run->skipped_calls)
			return true;
	return false;
}

uint64_t profile_skipped_calls(const struct profile *profile)
{
	AUTO_MAP struct map counted = { 0 };
	uint64_t calls = 0;

	ROW_EACH(row, &profile->rows) {
		if (!map_get(&counted, row->function->number))
			calls += row->function->untimed[CELL_SKIPPED];
		map_set(&counted, row->function->number, true);
	}
	return calls;
}

bool profile_is_live(const struct profile *profile)
{
	ARRAY_EACH(run, &profile->runs)
		if (run_is_live(run))
			return true;
	return false;
}

const char *profile_unseen_time(const struct profile *profile)
{
	ARRAY_EACH(run, &profile->runs)
		if (run_unseen_time(run))
			return run_unseen_time(run);
	return NULL;
}
