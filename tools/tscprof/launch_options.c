#include "tscprof/launch_options.h"
#include "annotate/sampler/plan.h"
#include "shared/text/spelling.h"
#include "tscprof/flags.h"
#include <getopt.h>

/* Above every letter. */
#define FIRST_LONG_CODE 256

static int flag_code(const struct flag *flag)
{
	return flag->letter ? flag->letter : FIRST_LONG_CODE + (int)(flag - launcher_flags);
}

static const struct flag *flag_with_code(int code)
{
	for (size_t i = 0; i < launcher_flag_count; i++)
		if (flag_code(&launcher_flags[i]) == code)
			return &launcher_flags[i];
	return NULL;
}

static struct option *long_options(void)
{
	struct option *options = memory_zeroed(launcher_flag_count + 1, sizeof(*options));

	for (size_t i = 0; i < launcher_flag_count; i++) {
		const struct flag *flag = &launcher_flags[i];
		int takes = flag_is_switch(flag) ? optional_argument : required_argument;

		options[i] = (struct option){ flag->name, flag->value_name ? takes : no_argument,
					      NULL, flag_code(flag) };
	}
	return options;
}

static char *short_options(void)
{
	/* Flags end at the program's name, and a missing value is told from an unknown flag. */
	static const char modes[] = "+:";
	char *letters = memory_zeroed(sizeof(modes) + 2 * launcher_flag_count, 1);
	char *end = stpcpy(letters, modes);

	for (size_t i = 0; i < launcher_flag_count; i++) {
		if (!launcher_flags[i].letter)
			continue;
		*end++ = launcher_flags[i].letter;
		if (launcher_flags[i].value_name)
			*end++ = ':';
	}
	return letters;
}

static struct error *unknown_flag(const char *word)
{
	if (optopt)
		return error_create("unknown flag '-%c'; see tscprof --help", optopt);

	int bytes = (int)strcspn(word, "=");
	struct span name = span_over(word, bytes);

	span_take(&name, "--");
	for (size_t i = 0; i < launcher_flag_count; i++)
		if (spelling_distance(name, span_of(launcher_flags[i].name)) != SPELLING_FAR)
			return error_create("unknown flag '%.*s'; did you mean --%s?", bytes, word,
					    launcher_flags[i].name);
	return error_create("unknown flag '%.*s'; see tscprof --help", bytes, word);
}

static struct error *misused_flag(const char *word)
{
	const struct flag *flag = flag_with_code(optopt);

	if (!flag)
		return unknown_flag(word);
	if (flag->value_name)
		return error_create("--%s needs a value: %s", flag->name, flag->value_name);
	return error_create("--%s takes no value", flag->name);
}

static struct error *set(struct launch_options *options, const struct setting *setting,
			 const char *value)
{
	char **kept = &options->settings[setting - setting_table];
	AUTO_FREE char *earlier = *kept;
	char complaint[SETTING_MAX_COMPLAINT_BYTES];
	struct text fault = text_over(complaint, sizeof(complaint));

	*kept = earlier && setting->type == SETTING_LIST ? memory_format("%s,%s", earlier, value)
							 : memory_copy_string(value);
	if (!setting_assign(setting, *kept, &(struct settings){ 0 }, &fault))
		return error_create("--%s: %s", setting->key, complaint);
	return NULL;
}

static struct error *set_annotate(struct launch_options *options, const char *rate)
{
	uint64_t rate_hz = options->annotate_rate_hz ?: SAMPLER_DEFAULT_RATE_HZ;
	const char *end = rate ? text_read_number(rate, 10, &rate_hz) : "";

	if (!end || *end || !rate_hz || rate_hz > SAMPLER_MAX_RATE_HZ)
		return error_create("--annotate-rate: '%s' is not a whole number from 1 to %d",
				    rate, SAMPLER_MAX_RATE_HZ);
	options->annotate_rate_hz = rate_hz;
	return NULL;
}

static struct error *apply(struct launch_options *options, const struct flag *flag,
			   const char *value)
{
	switch (flag->action) {
	case FLAG_SETTING:
		return set(options, flag->setting, value ? value : "yes");
	case FLAG_ANNOTATE:
		return set_annotate(options, value);
	case FLAG_FOR_REPORT:
		ARRAY_ADD(&options->report_flags,
			  value ? memory_format("--%s=%s", flag->name, value)
				: memory_format("--%s", flag->name));
		break;
	case FLAG_NO_REPORT:
		options->no_report = true;
		break;
	case FLAG_HELP:
		options->wants_help = true;
		break;
	case FLAG_VERSION:
		options->wants_version = true;
		break;
	}
	return NULL;
}

struct error *launch_options_parse(char **argv, struct launch_options *options)
{
	AUTO_FREE struct option *names = long_options();
	AUTO_FREE char *letters = short_options();
	int argc = 0;

	while (argv[argc])
		argc++;
	*options = (struct launch_options){ 0 };
	for (int code; (code = getopt_long(argc, argv, letters, names, NULL)) != -1;) {
		const struct flag *flag = flag_with_code(code);
		struct error *error =
			flag ? apply(options, flag, optarg) : misused_flag(argv[optind - 1]);

		if (error)
			return error;
	}
	options->command = argv + optind;
	if (!*options->command && !options->wants_help && !options->wants_version)
		return error_create("no program to run; see tscprof --help");
	return NULL;
}

void launch_options_deinit(struct launch_options *options)
{
	for (size_t i = 0; i < SETTING_ID_COUNT; i++)
		free(options->settings[i]);
	for (size_t i = 0; i < options->report_flags.count; i++)
		free(options->report_flags.items[i]);
	ARRAY_FREE(&options->report_flags);
}
