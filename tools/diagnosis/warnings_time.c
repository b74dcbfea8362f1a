/* What a window or a timeline cannot show. */
#include "diagnosis/warnings.h"

static void warn_of_misplaced_calls(struct profile *profile)
{
	ARRAY_EACH(run, &profile->runs) {
		if (!run->misplaced_calls)
			continue;
		profile_warn(profile,
			     "%s: up to %s may be missing here or at the wrong time, as %s",
			     run->path, words_count(run->misplaced_calls, "call").text,
			     run->space_error	? "the trace was full"
			     : run_is_live(run) ? "the trace changed while it was read"
						: "their history is damaged or found no memory");
	}
}

static void warn_of_doublings(struct profile *profile)
{
	ARRAY_EACH(run, &profile->runs)
		if (run->has_doublings)
			profile_warn(
				profile,
				"%s: to bound the trace, some durations were kept over time only to a factor of 2, and so are quantiles here; calls and totals are not affected",
				run->path);
}

static void warn_of_timeless_calls(struct profile *profile)
{
	struct word_list names = { 0 };

	INTERN_EACH(const struct function, function, &profile->registry.functions)
		if (function->is_selected && function->timeless_calls)
			word_list_add(&names, "%s (%s)", function->name,
				      words_number(function->timeless_calls).text);
	profile_warn_of_list(profile, "counted without a time, and so in no interval", &names);
}

static void warn_of_hidden_pauses(struct profile *profile)
{
	ARRAY_EACH(run, &profile->runs) {
		if (run->window.is_part && run->window.may_hide_pauses) {
			profile_warn(
				profile,
				"the run was paused several times, and a trace dates only the last; percentages count any others in this window as running time");
			return;
		}
	}
}

static void warn_of_empty_window(struct profile *profile)
{
	const struct selection *selection = profile->options.selection;
	bool has_pause = false;

	ARRAY_EACH(run, &profile->runs)
		has_pause |= window_may_hold_pause(run);
	profile_warn(profile, "no %scall of %s ended in this window%s",
		     has_pause ? "recorded " : "",
		     selection && selection->text ? "the selected functions" : "any function",
		     has_pause ? ", but recording was paused in it" : "");
}

void warn_of_time(struct profile *profile)
{
	warn_of_misplaced_calls(profile);
	warn_of_doublings(profile);
	warn_of_timeless_calls(profile);
	if (profile->options.window.first_moments)
		return;
	warn_of_hidden_pauses(profile);
	if (!row_table_count(&profile->rows) && profile_has_selected_calls(profile))
		warn_of_empty_window(profile);
}
