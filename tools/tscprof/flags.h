/* The launcher's flags: one for each setting, those it passes to tscreport, and its own. */
#ifndef TSCPROF_TOOLS_TSCPROF_FLAGS_H
#define TSCPROF_TOOLS_TSCPROF_FLAGS_H

#include "shared/settings/setting_table.h"

enum flag_action {
	FLAG_SETTING,
	FLAG_ANNOTATE,
	FLAG_FOR_REPORT,
	FLAG_NO_REPORT,
	FLAG_HELP,
	FLAG_VERSION,
};

struct flag {
	const char *name;
	const char *value_name; /* NULL if it takes none */
	const char *help;
	const struct setting *setting;
	enum flag_action action;
	char letter; /* 0 if it has none */
};

extern const struct flag launcher_flags[];
extern const size_t launcher_flag_count;

/* Such a flag means yes when it stands alone. */
static inline bool flag_is_switch(const struct flag *flag)
{
	return flag->setting && flag->setting->type == SETTING_SWITCH;
}

void flags_print_help(void);

#endif
