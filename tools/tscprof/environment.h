/* Turns the launcher's own environment into the one that the program is to inherit. */
#ifndef TSCPROF_TOOLS_TSCPROF_ENVIRONMENT_H
#define TSCPROF_TOOLS_TSCPROF_ENVIRONMENT_H

#include "tscprof/launch_options.h"

struct launch_settings {
	struct settings values; /* as the preload will find them */
	ARRAY(void *) allocations;
	struct error *complaint; /* the latest, while they load */
};

/* Exports the flags, and refuses whatever the preload would complain of. Deinit either way. */
struct error *environment_settle(const struct launch_options *options,
				 struct launch_settings *settings);
void launch_settings_deinit(struct launch_settings *settings);

#endif
