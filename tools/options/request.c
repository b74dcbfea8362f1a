#include "options/request.h"
#include "profile/counts.h"
#include <strings.h>

struct request request = { .format = &format_text, .profile.selection = &request.selection };

static struct error *set_format(const struct option_row *row, const char *value)
{
	(void)row;
	request.format = format_named(value);
	return request.format ? NULL
			      : error_create("--format: '%s' is not text, json or csv", value);
}

static struct error *set_unit(const struct option_row *row, const char *value)
{
	(void)row;
	for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
		if (!strcasecmp(value, unit_names[unit])) {
			request.profile.unit = unit;
			return NULL;
		}
	}
	return error_create("--unit: '%s' is not cycles, ticks or ns", value);
}

static struct error *add_selection(const struct option_row *row, const char *value)
{
	(void)row;
	selection_add(&request.selection, value);
	return NULL;
}

static struct error *add_split_key(const char *name)
{
	struct split_keys *by = &request.profile.by;
	const struct split *split = split_named(name);
	AUTO_FREE char *names = split_names();

	if (!split)
		return error_create("--by: '%s' is not one of %s", name, names);
	if (split_keys_have(by, split))
		return NULL;
	if (by->count == MAX_SPLIT_KEYS)
		return error_create("--by: at most %d keys can be combined", MAX_SPLIT_KEYS);
	by->of[by->count++] = split;
	return NULL;
}

struct error *option_read_split(const struct option_row *row, const char *value)
{
	AUTO_FREE char *list = memory_copy_string(value);
	struct error *error = NULL;

	(void)row;
	for (char *rest = list; rest && !error;)
		error = add_split_key(strsep(&rest, ","));
	return error;
}

const struct option_row option_format = OPTION(
	"format", 0, "text|json|csv", "for people (the default) or for programs", set_format);
const struct option_row option_unit = OPTION(
	"unit", 0, "cycles|ticks|ns", "core cycles (the default), clock ticks, or time", set_unit);
const struct option_row option_select = OPTION(
	"symbols", 'e', "PATTERNS", "only these: names, globs, !name, name@library", add_selection);
const struct option_row option_raw =
	OPTION("raw", 0, NULL, "subtract nothing for the profiler's own cost", option_read_flag,
	       .flag = &request.profile.is_raw);
const struct option_row option_by =
	OPTION("by", 0, "site|thread|process|rank|library|arg",
	       "split each function's row; keys combine", option_read_split);
const struct option_row option_sort =
	OPTION("sort", 0, "COLUMN", "order by this column; -COLUMN reverses", option_read_text,
	       .text = &request.view.sort);
const struct option_row option_top = OPTION("top", 0, "N", "only the first N rows",
					    option_read_count, .count = &request.view.top);
const struct option_row option_columns =
	OPTION("columns", 0, "LIST", "show these columns; +LIST adds to the usual ones",
	       option_read_text, .text = &request.view.columns);

const struct option_row *const report_options[] = { &option_select, &option_by,	     &option_sort,
						    &option_top,    &option_columns, &option_unit,
						    &option_raw,    &option_format,  NULL };

struct error *request_check_columns(void)
{
	struct profile unread = { .options = request.profile };
	AUTO_ROW_VIEW struct row_view view = { 0 };

	registry_init(&unread.registry, NULL);
	counts_expect_events(&unread.registry);

	struct error *error = row_view_init(&view, &unread, &request.view, true);

	registry_deinit(&unread.registry);
	return error;
}
