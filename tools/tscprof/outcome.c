#include "tscprof/outcome.h"
#include "base/memory.h"
#include "trace/header.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/utsname.h>

#define WAIT_FIELDS_OFFSET offsetof(struct trace_header, wait_status)
#define WAIT_FIELDS_BYTES \
	(offsetof(struct trace_header, wait_monotonic_ns) + sizeof(uint64_t) - WAIT_FIELDS_OFFSET)

/* In a container every run has the same pid, so an old trace must be told by its time too. */
static bool is_childs_trace(const char *path, const struct outcome *outcome)
{
	struct trace_file file;
	struct trace_header header;
	struct trace_process first;
	AUTO_ERROR struct error *error = header_open(path, &file, &header);
	bool is_childs = !error && header.start_monotonic_ns >= outcome->start_ns &&
			 header.start_monotonic_ns <= outcome->end_ns && header.first_process &&
			 trace_file_read(&file, header.first_process, &first, sizeof(first)) &&
			 first.pid == (uint32_t)outcome->pid;

	trace_file_close(&file);
	return is_childs;
}

/* A later run may have set the trace aside, or this one may have had to take another name. */
static char *find_trace(const char *asked, const struct outcome *outcome)
{
	AUTO_FREE char *old = memory_format("%s.old", asked);

	if (is_childs_trace(asked, outcome))
		return memory_copy_string(asked);
	if (is_childs_trace(old, outcome))
		return TAKE(old);
	for (unsigned attempt = 1; attempt <= RANK_OTHER_NAME_ATTEMPTS; attempt++) {
		char other[PATH_MAX];
		struct text text = text_over(other, sizeof(other));

		rank_add_other_name(&text, asked, outcome->pid, attempt);
		if (is_childs_trace(other, outcome))
			return memory_copy_string(other);
	}
	return NULL;
}

/* Only these fields are written, since the child's own children may still be recording. */
static struct error *write_ending(const char *path, const struct outcome *outcome)
{
	AUTO_CLOSE int descriptor = open(path, O_WRONLY | O_CLOEXEC | O_NONBLOCK);
	struct trace_header ending = {
		.wait_status = outcome->wait_status,
		.has_wait_status = true,
		.wait_monotonic_ns = outcome->end_ns,
	};

	if (descriptor < 0 || pwrite(descriptor, (char *)&ending + WAIT_FIELDS_OFFSET,
				     WAIT_FIELDS_BYTES, WAIT_FIELDS_OFFSET) < 0)
		return error_from_errno(errno, "cannot note the exit status in %s", path);
	return NULL;
}

struct error *outcome_store(const struct outcome *outcome, const char *output,
			    const struct rank *rank, char **path)
{
	struct utsname system = { 0 };
	char asked[PATH_MAX];

	uname(&system);
	rank_trace_name(output, rank, outcome->pid, system.nodename, asked, sizeof(asked));
	*path = find_trace(asked, outcome);
	if (!*path)
		return error_create("the program left no trace in %s, so there is no report",
				    asked);
	return write_ending(*path, outcome);
}
