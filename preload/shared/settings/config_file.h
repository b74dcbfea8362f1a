#ifndef TSCPROF_SHARED_SETTINGS_CONFIG_FILE_H
#define TSCPROF_SHARED_SETTINGS_CONFIG_FILE_H

#include "shared/settings/settings.h"

/* Applies the file to `settings`. A list's lines add up; otherwise the last line wins. */
void config_file_apply(const struct settings_host *host, const char *path,
		       struct settings *settings);

#endif
