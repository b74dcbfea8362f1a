#include "run/family.h"
#include "base/sys.h"
#include "run/run.h"
#include "run/space.h"
#include <sys/wait.h>

#define ARRIVAL_WAITS 100

/* One in another pid namespace cannot be asked after, and so is taken to run. */
static bool may_run(const struct process *process, const struct trace_process *other)
{
	if (other->pid_namespace != process->record->pid_namespace)
		return true;
	return other->pid != process->pid &&
	       (other->pid == sys(SYS_getppid) || process_runs(run.header, other));
}

static bool has_successor(uint64_t offset)
{
	const struct trace_process *record = space_at(offset);
	uint64_t newer = __atomic_load_n(&run.header->last_process, __ATOMIC_SEQ_CST);

	for (bool is_mapped = space_catch_up(); is_mapped && newer && newer != offset;) {
		const struct trace_process *other = space_at(newer);

		if (other->pid == record->pid && other->pid_namespace == record->pid_namespace)
			return true;
		newer = other->previous;
	}
	return false;
}

/* A program that has been executed may yet register, or start others that do. */
static bool may_record(const struct process *process, uint64_t offset)
{
	const struct trace_process *other = space_at(offset);
	/* Pairs with process_set_ending(). */
	enum trace_ending ending = __atomic_load_n(&other->ending, __ATOMIC_SEQ_CST);

	if (ending == ENDING_EXEC)
		return may_run(process, other) && !has_successor(offset);
	return ending == ENDING_NONE && may_run(process, other);
}

/* The list of a large build is long, so whoever was found last time is tried first. */
static bool has_other_process(const struct process *process)
{
	struct trace_header *header = run.header;
	uint64_t witness = __atomic_load_n(&header->live_process, __ATOMIC_ACQUIRE);
	uint64_t newest = __atomic_load_n(&header->last_process, __ATOMIC_SEQ_CST);

	if (!space_catch_up())
		return true;

	const struct trace_process *first = space_at(header->first_process);

	if ((first->ending == ENDING_NONE && may_record(process, header->first_process)) ||
	    (witness && may_record(process, witness)))
		return true;
	for (uint64_t offset = newest; offset;
	     offset = ((const struct trace_process *)space_at(offset))->previous)
		if (may_record(process, offset)) {
			__atomic_store_n(&header->live_process, offset, __ATOMIC_RELEASE);
			return true;
		}
	/* Whoever has registered meanwhile ends after us, and so will ask again. */
	return newest != __atomic_load_n(&header->last_process, __ATOMIC_SEQ_CST);
}

static uint64_t *arriving_forks(void)
{
	return &((struct trace_files *)space_at(run.header->files))->arriving_forks;
}

void family_expect_child(void)
{
	__atomic_add_fetch(arriving_forks(), 1, __ATOMIC_SEQ_CST);
}

void family_note_arrival(void)
{
	__atomic_sub_fetch(arriving_forks(), 1, __ATOMIC_SEQ_CST);
}

/* posix_spawn() and vfork() run no fork handlers. Beside a zombie, their child is overlooked. */
static bool has_running_child(void)
{
	siginfo_t zombie = { 0 };

	return sys(SYS_waitid, P_ALL, 0, &zombie, WEXITED | WNOHANG | WNOWAIT) == 0 &&
	       !zombie.si_pid;
}

/* The wait has a limit, because a fork may have failed, and a child may never be recorded. */
bool family_has_ended(const struct process *process)
{
	for (int waits = 0;; waits++) {
		/* Read first: a child is on the list before it leaves this count. */
		bool expects_fork = __atomic_load_n(arriving_forks(), __ATOMIC_SEQ_CST);

		if (has_other_process(process))
			return false;
		if (waits == ARRIVAL_WAITS || (!expects_fork && !has_running_child()))
			return true;
		sys_sleep_ns(NS_PER_MS);
	}
}
