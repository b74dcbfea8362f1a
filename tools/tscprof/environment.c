#include "tscprof/environment.h"
#include "shared/format/trace_format.h"
#include "tscprof/commands.h"
#include "tscprof/event_names.h"
#include <errno.h>
#include <sys/stat.h>

static void *keep(struct launch_settings *settings, void *memory)
{
	return *ARRAY_ADD(&settings->allocations, memory);
}

static void *allocate(void *context, size_t bytes)
{
	return keep(context, memory_zeroed(bytes, 1));
}

/* Reading stops after a NUL, which is enough for the file to be refused as no text. */
static int read_file(void *context, const char *path, char **text, size_t *bytes)
{
	AUTO_FCLOSE FILE *file = fopen(path, "re");
	AUTO_FREE char *chars = NULL;
	ssize_t got = file ? getdelim(&chars, &(size_t){ 0 }, '\0', file) : -1;

	if (got < 0 && (!file || !feof(file)))
		return -errno;
	*bytes = got < 0 ? 0 : got;
	*text = keep(context, got < 0 ? memory_copy_string("") : TAKE(chars));
	return 0;
}

/* The last complaint is left for main() to print. */
static void complain(void *context, const char *line)
{
	struct launch_settings *settings = context;
	AUTO_ERROR struct error *earlier = settings->complaint;

	if (earlier)
		launcher_say("%s", earlier->message);
	settings->complaint = error_create("%s", line);
}

/* Overrides one setting, whatever the config file says of it. */
static void export_setting(enum setting_id id, const char *value)
{
	char name[SETTING_MAX_VARIABLE_BYTES];
	struct text text = text_over(name, sizeof(name));

	setting_add_variable_name(&text, &setting_table[id]);
	if (*value ? setenv(name, value, true) : unsetenv(name))
		memory_exhausted();
}

static char *choice_text(const char *choices, uint32_t choice)
{
	for (; choice; choice--)
		choices += strcspn(choices, "|") + 1;
	return memory_copy_prefix(choices, strcspn(choices, "|"));
}

static char *value_text(const struct setting *setting, const struct settings *values)
{
	const void *field = (const char *)values + setting->offset;

	switch (setting->type) {
	case SETTING_CHOICE:
		return choice_text(setting->value_name, *(const uint32_t *)field);
	case SETTING_COUNT:
		if (*(const uint32_t *)field == SAMPLE_AUTO)
			return memory_copy_string("auto");
		return memory_format("%u", *(const uint32_t *)field);
	case SETTING_SWITCH:
		return memory_copy_string(*(const bool *)field ? "yes" : "no");
	default:
		return memory_copy_string(*(const char *const *)field);
	}
}

/* Children may change directory, and a pipe such as <(...) can be read only once. */
static void pin_config(const struct settings *values)
{
	AUTO_FREE char *path = realpath(values->config, NULL);
	struct stat status;

	if (path && !stat(path, &status) && S_ISREG(status.st_mode)) {
		export_setting(SETTING_ID_config, path);
		return;
	}
	for (enum setting_id id = 0; id < SETTING_ID_COUNT; id++) {
		AUTO_FREE char *value = value_text(&setting_table[id], values);

		export_setting(id, id == SETTING_ID_config ? "" : value);
	}
}

static struct error *export_counters(const char *list)
{
	AUTO_FREE char *resolved = NULL;
	struct error *error = event_names_resolve(list, &resolved);

	if (!error)
		export_setting(SETTING_ID_counters, resolved);
	return error;
}

struct error *environment_settle(const struct launch_options *options,
				 struct launch_settings *settings)
{
	struct settings_host host = { settings, allocate, read_file, complain };

	/* Even inside a profiled shell or build, this is a run of its own. */
	unsetenv(SETTINGS_RUN_VARIABLE);
	unsetenv(SETTINGS_RUN_TRACE_VARIABLE);
	for (enum setting_id id = 0; id < SETTING_ID_COUNT; id++)
		if (options->settings[id])
			export_setting(id, options->settings[id]);

	*settings = (struct launch_settings){ 0 };
	settings_load(&host, environ, &settings->values);
	if (*settings->values.config)
		pin_config(&settings->values);
	return settings->complaint ? TAKE(settings->complaint)
				   : export_counters(settings->values.counters);
}

void launch_settings_deinit(struct launch_settings *settings)
{
	for (size_t i = 0; i < settings->allocations.count; i++)
		free(settings->allocations.items[i]);
	ARRAY_FREE(&settings->allocations);
}
