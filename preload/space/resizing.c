#include "space/resizing.h"
#include "base/sys.h"

bool resizing_begin(struct trace_header *header, bool must)
{
	uint32_t own = sys_pid();

	if (!own || sys_pid_namespace() != header->pid_namespace)
		own |= RESIZING_FOREIGN_PID;
	for (int waits = 0; waits < RESIZING_WAITS; waits++) {
		if (resizing_try(header, own, sys_pid_is_free))
			return true;
		if (!must)
			break;
		sys_sleep_ns(RESIZING_WAIT_NS);
	}
	return false;
}
