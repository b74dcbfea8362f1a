/*
 * Succeeds if the newest log of the trace on stdin has journal entries that a reader must undo. It
 * is built with the trace_format.h of the release that wrote the trace.
 */
#include "shared/format/trace_format.h"
#include <unistd.h>

int main(void)
{
	struct trace_header header;
	struct trace_log log;

	return pread(STDIN_FILENO, &header, sizeof(header), 0) != sizeof(header) ||
	       !header.last_log ||
	       pread(STDIN_FILENO, &log, sizeof(log), (off_t)header.last_log) != sizeof(log) ||
	       !log.states[log.commits % 2].undo_count;
}
