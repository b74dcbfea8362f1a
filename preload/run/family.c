#include "run/family.h"
#include "base/sys.h"
#include "run/run.h"
#include "run/space.h"
#include <sys/wait.h>

#define ARRIVAL_WAITS 200

/* One in another pid namespace cannot be asked after, and so is taken to run. */
static bool may_run(const struct process *process, const struct trace_process *other)
{
	if (other->pid_namespace != process->record->pid_namespace)
		return true;
	return other->pid != process->pid &&
	       (other->pid == sys(SYS_getppid) || process_runs(run.header, other));
}

static bool may_run_with(const struct process *process, uint64_t offset, enum trace_ending ending)
{
	const struct trace_process *other = space_at(offset);

	/* Pairs with process_set_ending(). */
	return __atomic_load_n(&other->ending, __ATOMIC_SEQ_CST) == ending &&
	       may_run(process, other);
}

/* The list of a large build is long, so whoever was found last time is tried first. */
static uint64_t find_running(const struct process *process, enum trace_ending ending)
{
	const struct trace_header *header = run.header;
	uint64_t witness = __atomic_load_n(&header->live_process, __ATOMIC_ACQUIRE);
	uint64_t offset = __atomic_load_n(&header->last_process, __ATOMIC_SEQ_CST);

	if (!space_catch_up() || may_run_with(process, header->first_process, ending))
		return header->first_process;
	if (witness && may_run_with(process, witness, ending))
		return witness;
	while (offset && !may_run_with(process, offset, ending))
		offset = ((const struct trace_process *)space_at(offset))->previous;
	return offset;
}

bool family_has_ended(const struct process *process)
{
	uint64_t running = find_running(process, ENDING_NONE);

	if (running)
		__atomic_store_n(&run.header->live_process, running, __ATOMIC_RELEASE);
	return !running;
}

static bool has_children(void)
{
	siginfo_t unused;

	return sys(SYS_waitid, P_ALL, 0, &unused, WEXITED | WNOHANG | WNOWAIT) == 0;
}

bool family_has_ended_for_good(const struct process *process)
{
	for (int waits = 0; family_has_ended(process); waits++) {
		if (waits == ARRIVAL_WAITS ||
		    (!has_children() && !find_running(process, ENDING_EXEC)))
			return true;
		sys_sleep_ns(NS_PER_MS);
	}
	return false;
}
