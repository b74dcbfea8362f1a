/* The rows of settings.def as data, for whatever reads, checks or describes settings by name. */
#ifndef TSCPROF_SHARED_SETTINGS_SETTING_TABLE_H
#define TSCPROF_SHARED_SETTINGS_SETTING_TABLE_H

#include "shared/settings/settings.h"
#include "shared/text/span.h"
#include "shared/text/text.h"

#define SETTING_PREFIX "TSCPROF_"
#define SETTING_MAX_VARIABLE_BYTES 48
#define SETTING_MAX_COMPLAINT_BYTES 400

enum setting_type {
	SETTING_LIST,
	SETTING_PATH,
	SETTING_CHOICE,
	SETTING_COUNT,
	SETTING_SWITCH,
};

enum setting_id {
#define SETTING(key, ...) SETTING_ID_##key,
#include "shared/settings/settings.def"
#undef SETTING
	SETTING_ID_COUNT
};

struct setting {
	const char *key;
	const char *default_value;
	const char *value_name;
	size_t offset; /* in struct settings */
	enum setting_type type;
	char short_flag;
};

extern const struct setting setting_table[SETTING_ID_COUNT];

/* Keys may be in any case. Returns NULL if there is no such setting. */
const struct setting *setting_find(struct span key);
/* The setting that was probably meant by an unknown key, or NULL. */
const struct setting *setting_nearest(struct span key);

void setting_add_variable_name(struct text *text, const struct setting *setting);

/* Returns false, and adds the reason to `fault`, if the value is bad. Strings are not copied. */
bool setting_assign(const struct setting *setting, const char *value, struct settings *settings,
		    struct text *fault);

/* Adds what a user typed, in quotes, and cut short if it is long. */
void setting_add_quoted(struct text *text, struct span typed);

#endif
