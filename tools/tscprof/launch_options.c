/* The launcher's flags: one for each setting, those it passes to tscreport, and its own. */
#include "tscprof/launch_options.h"
#include "annotate/sampler/plan.h"
#include "options/help.h"
#include "options/request.h"
#include "shared/text/spelling.h"
#include "tscprof/commands.h"
#include <string.h>

#define LONGEST_DURATION_NS (366 * 24 * 3600 * 1e9)

static struct launch_options parsed;

static struct error *read_setting(const struct option_row *row, const char *value)
{
	const struct setting *setting = row->data;
	char **kept = &parsed.settings[setting - setting_table];
	AUTO_FREE char *earlier = *kept;
	char complaint[SETTING_MAX_COMPLAINT_BYTES];
	struct text fault = text_over(complaint, sizeof(complaint));

	value = value ? value : "yes";
	*kept = earlier && setting->type == SETTING_LIST ? memory_format("%s,%s", earlier, value)
							 : memory_copy_string(value);
	if (!setting_assign(setting, *kept, &(struct settings){ 0 }, &fault))
		return error_create("--%s: %s", setting->key, complaint);
	return NULL;
}

static struct error *read_annotate(const struct option_row *row, const char *rate)
{
	uint64_t rate_hz = parsed.annotate_rate_hz ?: SAMPLER_DEFAULT_RATE_HZ;
	const char *end = rate ? text_read_number(rate, 10, &rate_hz) : "";

	if (!end || *end || !rate_hz || rate_hz > SAMPLER_MAX_RATE_HZ)
		return error_create("--%s: '%s' is not a whole number from 1 to %d", row->name,
				    rate, SAMPLER_MAX_RATE_HZ);
	parsed.annotate_rate_hz = rate_hz;
	return NULL;
}

static struct error *read_pids(const struct option_row *row, const char *list)
{
	for (const char *rest = list;; rest++) {
		uint64_t pid = 0;

		rest = text_read_number(rest, 10, &pid);
		if (!rest || !pid || pid > INT32_MAX || !strchr(", \n", *rest))
			return error_create("--%s: '%s' is not a list of process ids", row->name,
					    list);
		ARRAY_ADD(&parsed.pids, (pid_t)pid);
		if (!*rest)
			return NULL;
	}
}

static struct error *read_duration(const struct option_row *row, const char *time)
{
	struct option_row into_options = { .name = row->name, .number = &parsed.duration_ns };
	struct error *error = option_read_time(&into_options, time);

	if (!error && (parsed.duration_ns < 1 || parsed.duration_ns > LONGEST_DURATION_NS))
		return error_create("--%s: '%s' is not above zero and within a year", row->name,
				    time);
	return error;
}

static struct error *keep_for_report(const struct option_row *row, const char *value)
{
	ARRAY_ADD(&parsed.report_flags, (struct report_flag){ row->data, value });
	return NULL;
}

static const struct option_row flags[] = {
#define SETTING(key, type, default_value, letter, value_name, help) \
	OPTION(#key, letter, value_name, help, read_setting,        \
	       .data = &setting_table[SETTING_ID_##key],            \
	       .value_is_optional = SETTING_##type == SETTING_SWITCH),
#include "shared/settings/settings.def"
#undef SETTING
#define SETS(member) option_read_flag, .flag = &parsed.member
#define FOR_REPORT(option) keep_for_report, .data = &(option)
#define FLAG(name, letter, value_name, action, help) OPTION(name, letter, value_name, help, action),
#include "tscprof/flags.def"
#undef FLAG
};

static struct error *refuse(const char *word, const struct option_row *row, char letter)
{
	if (row && row->value_name)
		return error_create("--%s needs a value: %s", row->name, row->value_name);
	if (row)
		return error_create("--%s takes no value", row->name);
	if (letter)
		return error_create("unknown flag '-%c'; see tscprof --help", letter);

	int bytes = (int)strcspn(word, "=");
	struct span name = span_over(word, bytes);

	span_take(&name, "--");
	for (size_t i = 0; i < COUNT_OF(flags); i++)
		if (!span_equals(name, span_of(flags[i].name)) &&
		    spelling_distance(name, span_of(flags[i].name)) != SPELLING_FAR)
			return error_create("unknown flag '%.*s'; did you mean --%s?", bytes, word,
					    flags[i].name);
	return error_create("unknown flag '%.*s'; see tscprof --help", bytes, word);
}

struct error *launch_options_parse(char **argv, struct launch_options *options)
{
	struct option_syntax syntax = { .refuse = refuse };

	for (size_t i = 0; i < COUNT_OF(flags); i++)
		ARRAY_ADD(&syntax.rows, &flags[i]);

	struct error *error = options_parse(&syntax, &argv);

	ARRAY_FREE(&syntax.rows);
	*options = parsed;
	options->command = argv;
	if (error || options->wants_help || options->wants_version)
		return error;
	if (options->pids.count && options->is_native)
		return error_create("--native takes a program, not -p");
	if (options->pids.count)
		return *argv ? error_create(
				       "-p takes the place of a program, so '%s' is one too many",
				       *argv)
			     : NULL;
	if (options->no_children)
		return error_create("--no-children needs -p");
	return *argv ? NULL : error_create("no program to run; see tscprof --help");
}

struct error *launch_options_parse_settings(struct option_syntax *syntax, char **argv,
					    char *settings[SETTING_ID_COUNT])
{
	syntax->refuse = refuse;
	for (enum setting_id id = 0; id < SETTING_ID_COUNT; id++)
		if (id != SETTING_ID_output)
			ARRAY_ADD(&syntax->rows, &flags[id]);

	struct error *error = options_parse(syntax, &argv);

	memcpy(settings, parsed.settings, sizeof(parsed.settings));
	return error;
}

void launch_options_deinit(struct launch_options *options)
{
	for (size_t i = 0; i < SETTING_ID_COUNT; i++)
		free(options->settings[i]);
	ARRAY_FREE(&options->report_flags);
	ARRAY_FREE(&options->pids);
}

void launcher_print_help(void)
{
	puts("Usage: tscprof [FLAG...] [--] PROGRAM [ARGUMENT...]\n"
	     "       tscprof [FLAG...] -p PID[,PID...]\n"
	     "       tscprof COMMAND [OPERAND...]\n"
	     "Runs a program or attaches to one, times its calls, and prints the report on\n"
	     "standard error.\n"
	     "\nCommands:");
	for (const struct launcher_command *each = launcher_commands; each->name; each++)
		help_print_entry(words_format("%s %s", each->name, each->operands).text,
				 each->summary);
	puts("\nRecording (--sample=64 is TSCPROF_SAMPLE=64, and sample = 64 in a config file):");
	for (size_t i = 0; i < COUNT_OF(flags); i++) {
		if (i == SETTING_ID_COUNT)
			puts("\nAttaching, sampling, reporting and help:");
		help_print_option(&flags[i],
				  i < SETTING_ID_COUNT ? setting_table[i].default_value : "");
	}
	puts("\nExample: tscprof -e 'malloc,sqlite3_*' -- ./app\n"
	     "The exit status is the program's own. tscreport shows other views of the trace.");
}
