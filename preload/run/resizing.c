#include "run/resizing.h"
#include "base/sys.h"
#include "run/process.h"

/* A holder needs microseconds, unless it is stopped or killed. */
#define WAIT_NS (100 * 1000)
#define WAITS 10000

/* Set in a holder whose pid means nothing in the namespace where the run began. */
#define FOREIGN_PID (1U << 31)

static bool take(struct trace_header *header, uint32_t holder, uint32_t own)
{
	return __atomic_compare_exchange_n(&header->resizing_pid, &holder, own, false,
					   __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

/* Our own threads take LOCK_SPACE first, so our pid there is from before an exec. */
static bool is_gone(uint32_t holder, uint32_t own)
{
	return !((holder | own) & FOREIGN_PID) && (holder == own || sys_pid_is_free(holder));
}

/* Only a dead holder is robbed: a stopped one would wake up and shrink the file under others. */
bool resizing_begin(struct trace_header *header, bool must)
{
	uint32_t own = sys_pid();

	if (!own || process_pid_namespace() != header->pid_namespace)
		own |= FOREIGN_PID;
	for (int waits = 0; waits < WAITS; waits++) {
		uint32_t holder = __atomic_load_n(&header->resizing_pid, __ATOMIC_RELAXED);

		if ((!holder || is_gone(holder, own)) && take(header, holder, own))
			return true;
		if (!must)
			break;
		sys_sleep_ns(WAIT_NS);
	}
	return false;
}

void resizing_end(struct trace_header *header)
{
	__atomic_store_n(&header->resizing_pid, 0, __ATOMIC_RELEASE);
}
