#include "options/request.h"
#include "base/wall_time.h"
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

static struct error *set_format_or_page(const struct option_row *row, const char *value)
{
	request.wants_page = !strcasecmp(value, "html");

	AUTO_ERROR struct error *error = request.wants_page ? NULL : set_format(row, value);

	return error ? error_create("--format: '%s' is not text, json, csv or html", value) : NULL;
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

static struct error *allow_fetching(const struct option_row *row, const char *value)
{
	(void)row;
	(void)value;
	request.may_fetch = true;
	return binary_check_fetching();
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

static struct error *set_stack_depth(const struct option_row *row, const char *value)
{
	return option_read_count(row, value) ?: add_split_key("stack");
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

/* Far longer than any run, and little enough to convert. */
#define LONGEST_NS 4e18

struct error *option_read_time_point(const struct option_row *row, const char *value)
{
	struct time_point *point = (struct time_point *)row->data;
	double ns = 0;
	AUTO_ERROR struct error *no_length = option_read_time(
		&(struct option_row){ .name = row->name, .number = &ns }, value + (*value == '-'));

	if (!no_length) {
		*point = (struct time_point){ *value == '-' ? TIME_BEFORE_END : TIME_SINCE_START,
					      llround(fmin(ns, LONGEST_NS)) };
		return NULL;
	}
	request.profile.shows_wall_clock = true;
	if (wall_time_read_clock(value, &point->ns))
		point->kind = TIME_OF_DAY;
	else if (wall_time_read(value, &point->ns))
		point->kind = TIME_WALL;
	else
		return error_create(
			"--%s: '%s' is not a time, such as 1.5, 20ms, -5m, 14:03:20 or '2027-01-02 14:03'",
			row->name, value);
	return NULL;
}

static struct error *refuse_window(const struct option_row *row, const char *value)
{
	(void)value;
	return error_create(
		"--%s: instruction samples have no times, so this view is always of the whole run",
		row->name);
}

const struct option_row option_from =
	OPTION("from", 0, "TIME", "only from then on: 90s, -5m (before the end), 14:03:20",
	       option_read_time_point, .data = &request.profile.window.from);
const struct option_row option_to =
	OPTION("to", 0, "TIME", "only until then", option_read_time_point,
	       .data = &request.profile.window.to);
const struct option_row option_wall_clock =
	OPTION("wall-clock", 0, NULL, "show local times, not seconds since the start",
	       option_read_flag, .flag = &request.profile.shows_wall_clock);
const struct option_row option_no_from = OPTION("from", 0, "TIME", NULL, refuse_window);
const struct option_row option_no_to = OPTION("to", 0, "TIME", NULL, refuse_window);
const struct option_row option_format = OPTION(
	"format", 0, "text|json|csv", "for people (the default) or for programs", set_format);
const struct option_row option_format_or_page =
	OPTION("format", 0, "text|json|csv|html",
	       "for people (the default), for programs, or a web page", set_format_or_page);
const struct option_row option_unit = OPTION(
	"unit", 0, "cycles|ticks|ns", "core cycles (the default), clock ticks, or time", set_unit);
const struct option_row option_select = OPTION(
	"symbols", 'e', "PATTERNS", "only these: names, globs, !name, name@library", add_selection);
const struct option_row option_debuginfod = OPTION(
	"debuginfod", 0, NULL, "fetch missing debug files from DEBUGINFOD_URLS", allow_fetching);
const struct option_row option_raw =
	OPTION("raw", 0, NULL, "subtract nothing for the profiler's own cost", option_read_flag,
	       .flag = &request.profile.is_raw);
const struct option_row option_by =
	OPTION("by", 0, "site|stack|thread|process|rank|library|arg",
	       "split each function's row; keys combine", option_read_split);
const struct option_row option_stack_depth =
	OPTION("depth", 0, "N", "like --by=stack, but only as far as N callers", set_stack_depth,
	       .count = &request.profile.stack_depth);
const struct option_row option_lines =
	OPTION("lines", 0, NULL, "show each call's whole stack, with lines", option_read_flag,
	       .flag = &request.profile.wants_lines);
const struct option_row option_sort =
	OPTION("sort", 0, "COLUMN", "order by this column; -COLUMN reverses", option_read_text,
	       .text = &request.view.sort);
const struct option_row option_top = OPTION("top", 0, "N", "only the first N rows",
					    option_read_count, .count = &request.view.top);
const struct option_row option_columns =
	OPTION("columns", 0, "LIST", "show these columns; +LIST adds to the usual ones",
	       option_read_text, .text = &request.view.columns);

const struct option_row *const report_options[] = {
	&option_select,	     &option_from, &option_to,	   &option_by,
	&option_stack_depth, &option_sort, &option_top,	   &option_columns,
	&option_unit,	     &option_raw,  &option_format, NULL
};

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
