/* The input is a config file. Its patterns are then also tried as symbols, against each other. */
#include "base/array.h"
#include "shared/select/pattern.h"
#include "shared/select/value_plan.h"
#include "shared/settings/rank.h"
#include "shared/settings/settings.h"
#include "symbols/signature.h"
#include <limits.h>
#include <string.h>

#define MAX_SYMBOLS_TRIED 16

struct input {
	const char *bytes;
	size_t count;
	ARRAY(void *) allocations;
};

static void *allocate(void *context, size_t bytes)
{
	struct input *input = context;

	return *ARRAY_ADD(&input->allocations, memory_zeroed(bytes, 1));
}

static int read_file(void *context, const char *path, char **text, size_t *bytes)
{
	const struct input *input = context;

	(void)path;
	*bytes = input->count;
	*text = memcpy(allocate(context, input->count + 1), input->bytes, input->count);
	return 0;
}

static void complain(void *context, const char *line)
{
	(void)context;
	if (!*line || strpbrk(line, "\r\n\033"))
		abort();
}

static bool goes_by_name_alone(const struct pattern_list *list)
{
	for (const struct pattern *each = list->patterns; each < list->patterns + list->count;
	     each++)
		if (each->is_source || each->has_members || (each->has_details && each->excludes))
			return false;
	return true;
}

/* The index is only a short cut, and must agree with trying each pattern. */
static void try_symbol(const struct pattern_list *list, const char *symbol)
{
	const struct pattern *first = NULL;
	bool is_excluded = false;

	for (const struct pattern *each = list->patterns; each < list->patterns + list->count;
	     each++) {
		bool matches = pattern_matches(each, symbol, symbol);

		is_excluded |= matches && each->excludes;
		if (matches && !each->excludes && !first)
			first = each;
		pattern_distance(each, symbol);
		if (each->has_details)
			signature_matches(each, symbol);
	}
	if (pattern_list_next_match(list, NULL, symbol, symbol) != (is_excluded ? NULL : first) &&
	    goes_by_name_alone(list))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
	struct input input = { .bytes = (const char *)bytes, .count = count };
	struct settings_host host = { &input, allocate, read_file, complain };
	struct settings settings;
	struct pattern_list list;
	char name[PATH_MAX];

	settings_load(&host, (char *[]){ "TSCPROF_CONFIG=input", "HOME=/", NULL }, &settings);
	rank_trace_name(settings.output, &(struct rank){ .rank = 1 }, 1, "host", name,
			sizeof(name));
	value_spec_patterns(settings.args, allocate(&input, strlen(settings.args) + 1));
	pattern_list_init(&list, settings.symbols,
			  allocate(&input, pattern_list_bytes(settings.symbols)));
	for (size_t i = 0; i < list.count && i < MAX_SYMBOLS_TRIED; i++) {
		AUTO_FREE char *symbol =
			memory_copy_prefix(list.patterns[i].name, list.patterns[i].name_bytes);

		try_symbol(&list, symbol);
		value_plan_make(settings.args,
				(struct value_subject){ .symbol = symbol, .is_glibc = true },
				&(struct value_plan){ 0 });
	}
	for (size_t i = 0; i < input.allocations.count; i++)
		free(input.allocations.items[i]);
	ARRAY_FREE(&input.allocations);
	return 0;
}
