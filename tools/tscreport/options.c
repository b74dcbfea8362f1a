/* The options that several commands share. */
#include "shared/text/text.h"
#include "tscreport/command.h"

struct error *option_read_count(const char *option, const char *value, size_t *count)
{
	uint64_t number = 0;
	const char *end = text_read_number(value, 10, &number);

	if (!end || *end || !number)
		return error_create("%s: '%s' is not a whole number above 0", option, value);
	*count = number;
	return NULL;
}

static struct error *set_format(struct request *request, const char *value)
{
	request->format = format_named(value);
	return request->format ? NULL
			       : error_create("--format: '%s' is not text, json or csv", value);
}

static struct error *set_unit(struct request *request, const char *value)
{
	for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
		if (!strcasecmp(value, unit_names[unit])) {
			request->profile.unit = unit;
			return NULL;
		}
	}
	return error_create("--unit: '%s' is not cycles, ticks or ns", value);
}

static struct error *add_selection(struct request *request, const char *value)
{
	selection_add(&request->selection, value);
	return NULL;
}

static struct error *set_raw(struct request *request, const char *value)
{
	(void)value;
	request->profile.is_raw = true;
	return NULL;
}

static struct error *set_split(struct request *request, const char *value)
{
	AUTO_FREE char *names = split_names();

	request->profile.split = split_named(value);
	return request->profile.split ? NULL
				      : error_create("--by: '%s' is not one of %s", value, names);
}

static struct error *set_sort(struct request *request, const char *value)
{
	request->view.sort = value;
	return NULL;
}

static struct error *set_top(struct request *request, const char *value)
{
	return option_read_count("--top", value, &request->view.top);
}

static struct error *set_columns(struct request *request, const char *value)
{
	request->view.columns = value;
	return NULL;
}

const struct option_row option_format = { "format", 0, "text|json|csv",
					  "for people (the default) or for programs", set_format };
const struct option_row option_unit = { "unit", 0, "cycles|ticks|ns",
					"core cycles (the default), clock ticks, or time",
					set_unit };
const struct option_row option_select = { "symbols", 'e', "PATTERNS",
					  "only these: names, globs, !name, name@library",
					  add_selection };
const struct option_row option_raw = { "raw", 0, NULL,
				       "subtract nothing for the profiler's own cost", set_raw };
const struct option_row option_by = { "by", 0, "site|thread|process|rank|library|arg",
				      "split each function's row", set_split };
const struct option_row option_sort = { "sort", 0, "COLUMN",
					"order by this column; -COLUMN reverses", set_sort };
const struct option_row option_top = { "top", 0, "N", "only the first N rows", set_top };
const struct option_row option_columns = { "columns", 0, "LIST",
					   "show these columns; +LIST adds to the usual ones",
					   set_columns };
