#include "profile/profile.h"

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

bool profile_was_paused(const struct profile *profile)
{
	ARRAY_EACH(run, &profile->runs)
		if (run_was_paused(run))
			return true;
	return false;
}
