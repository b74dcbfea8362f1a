#include "shared/settings/config_file.h"
#include "shared/settings/rank.h"
#include "shared/settings/setting_table.h"
#include <errno.h>

char **settings_find_variable(char *const *envp, const char *name)
{
	size_t bytes = strlen(name);

	for (; envp && *envp; envp++)
		if (**envp == *name && !strncmp(*envp, name, bytes) && (*envp)[bytes] == '=')
			return (char **)envp;
	return NULL;
}

const char *settings_variable_value(char *const *envp, const char *name)
{
	char **entry = settings_find_variable(envp, name);
	const char *value = entry ? *entry + strlen(name) + 1 : "";

	return *value ? value : NULL;
}

static const char *value_of(const struct setting *setting, char *const *envp)
{
	char name[SETTING_MAX_VARIABLE_BYTES];
	struct text text = text_over(name, sizeof(name));

	setting_add_variable_name(&text, setting);
	return settings_variable_value(envp, name);
}

static const char *join(const struct settings_host *host, const char *first, const char *second)
{
	size_t capacity = strlen(first) + strlen(second) + 1;
	char *room = host->allocate(host->context, capacity);

	if (!room)
		return NULL;

	struct text text = text_over(room, capacity);

	text_add(&text, first);
	text_add(&text, second);
	return room;
}

static void apply_variable(const struct settings_host *host, const struct setting *setting,
			   char *const *envp, struct settings *settings)
{
	const char *value = value_of(setting, envp);

	if (!value)
		return;

	char complaint[SETTING_MAX_COMPLAINT_BYTES];
	struct text fault = text_over(complaint, sizeof(complaint));

	setting_add_variable_name(&fault, setting);
	text_add(&fault, ": ");
	/* Programs write over their environment to change their title. */
	value = join(host, "", value);
	if (!value)
		text_add_error(&fault, ENOMEM);
	if (!value || !setting_assign(setting, value, settings, &fault))
		host->complain(host->context, complaint);
}

/* No shell has seen a path in a config file, or one in `--output=~/trace.bin`. */
static void expand_home(const struct settings_host *host, char *const *envp, const char **path)
{
	const char *home =
		strncmp(*path, "~/", strlen("~/")) ? NULL : settings_variable_value(envp, "HOME");
	const char *expanded = home ? join(host, home, *path + strlen("~")) : NULL;

	if (expanded)
		*path = expanded;
}

static bool is_not_equals_sign(char c)
{
	return c != '=';
}

static bool is_known(struct span name, struct span key)
{
	for (const char *at = key.at; at < key.end; at++)
		if (ascii_is_lower(*at))
			return false;
	return setting_find(key) || span_equals(name, span_of(SETTINGS_RUN_VARIABLE)) ||
	       span_equals(name, span_of(SETTINGS_RUN_TRACE_VARIABLE)) ||
	       span_equals(name, span_of(SETTINGS_RUN_NAMES_VARIABLE));
}

static void complain_if_unknown(const struct settings_host *host, const char *entry)
{
	struct span rest = span_of(entry);
	struct span name = span_take_while(&rest, is_not_equals_sign);
	struct span key = name;

	if (!span_take(&key, SETTING_PREFIX) || is_known(name, key))
		return;

	const struct setting *nearest = setting_nearest(key);
	char complaint[SETTING_MAX_COMPLAINT_BYTES];
	struct text fault = text_over(complaint, sizeof(complaint));

	text_add(&fault, "unknown variable ");
	setting_add_quoted(&fault, name);
	if (nearest) {
		text_add(&fault, "; did you mean ");
		setting_add_variable_name(&fault, nearest);
		text_add(&fault, "?");
	}
	host->complain(host->context, complaint);
}

void settings_load(const struct settings_host *host, char *const *envp, struct settings *settings)
{
	const struct setting *config = &setting_table[SETTING_ID_config];

	/* A default is never at fault. */
	for (size_t i = 0; i < SETTING_ID_COUNT; i++)
		setting_assign(&setting_table[i], setting_table[i].default_value, settings, NULL);

	apply_variable(host, config, envp, settings);
	expand_home(host, envp, &settings->config);
	if (*settings->config)
		config_file_apply(host, settings->config, settings);
	for (size_t i = 0; i < SETTING_ID_COUNT; i++)
		if (&setting_table[i] != config)
			apply_variable(host, &setting_table[i], envp, settings);
	expand_home(host, envp, &settings->output);

	for (; envp && *envp; envp++)
		if (**envp == *SETTING_PREFIX)
			complain_if_unknown(host, *envp);
}

uint64_t settings_environment_hash(char *const *envp)
{
	struct rank rank = rank_detect(envp);
	uint64_t hash = text_hash(TEXT_HASH_SEED, &rank.rank, sizeof(rank.rank));

	for (size_t i = 0; i < SETTING_ID_COUNT; i++) {
		const char *value = value_of(&setting_table[i], envp);

		if (!value)
			value = "";
		hash = text_hash(hash, value, strlen(value) + 1);
	}
	return hash;
}
