#include "trace/file_names.h"
#include "base/memory.h"
#include "shared/settings/rank.h"
#include "trace/header.h"
#include <glob.h>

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

char *trace_written_path(const char *path)
{
	struct trace_file file;
	struct trace_header header;
	AUTO_ERROR struct error *error = header_open(path, &file, &header);
	AUTO_FREE char *working = error ? NULL : trace_file_read_text(&file, header.moved_to, NULL);
	uint64_t run_id = header.run_id;

	trace_file_close(&file);
	if (error)
		return memory_copy_string(path);
	error = header_open(working, &file, &header);
	trace_file_close(&file);
	return memory_copy_string(!error && header.run_id == run_id ? working : path);
}
