#include "trace/file_names.h"
#include "shared/settings/rank.h"
#include <glob.h>
#include <unistd.h>

#define FIRST_RANK_TRACE "trace.0.bin"
#define RANK_TRACES "trace.[0-9]*.bin"

char *const *trace_default_paths(void)
{
	static char *const single[] = { RANK_DEFAULT_TRACE, NULL };
	static glob_t ranks;

	if (!access(RANK_DEFAULT_TRACE, F_OK) || access(FIRST_RANK_TRACE, F_OK) ||
	    glob(RANK_TRACES, 0, NULL, &ranks))
		return single;
	return ranks.gl_pathv;
}
