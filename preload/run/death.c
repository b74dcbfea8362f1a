/*
 * A pid means nothing outside its namespace, so a process in another one than the run's has the
 * kernel give notice of its death. The kernel looks at the robust mutex that a dying thread was
 * about to lock, and if its word holds the thread's id, sets FUTEX_OWNER_DIED there. We name
 * `main_thread` as that word. The program's list of mutexes stays as it is, and if the main thread
 * does lock one, we merely lose the notice.
 */
#include "run/death.h"
#include "base/sys.h"
#include "run/process.h"
#include "run/run.h"
#include "space/pool.h"
#include <linux/futex.h>

/* A process's other threads are killed together with the first, but may take a moment to stop. */
#define OTHER_THREADS_NS (50 * NS_PER_MS)

/* What we last named, which a forked child finds still named. */
static struct robust_list *own_entry;
static uintptr_t main_thread_pointer;

/* The child of a raw clone has no list. */
static struct robust_list_head *robust_list(void)
{
	static struct robust_list_head empty = { .list.next = &empty.list };
	struct robust_list_head *head = NULL;
	size_t bytes;

	if (sys(SYS_get_robust_list, 0, &head, &bytes) != 0 || head)
		return head;
	return sys(SYS_set_robust_list, &empty, sizeof(empty)) == 0 ? &empty : NULL;
}

void death_arrange_notice(struct trace_process *process)
{
	/* The word would outlast its mapping at a detach. */
	struct robust_list_head *head =
		!run.is_attached && sys(SYS_gettid) == process->pid ? robust_list() : NULL;

	if (!head || (head->list_op_pending && head->list_op_pending != own_entry))
		return;
	main_thread_pointer = arch_thread_pointer();
	process->main_thread = process->pid;
	head->list_op_pending = own_entry =
		(struct robust_list *)((char *)&process->main_thread - head->futex_offset);
}

void death_withdraw_notice(uintptr_t thread_pointer)
{
	const struct process *process = process_if_registered();

	if (process && thread_pointer == main_thread_pointer)
		process->record->main_thread = 0;
}

static bool was_notified(struct trace_process *process)
{
	if (!(__atomic_load_n(&process->main_thread, __ATOMIC_ACQUIRE) & FUTEX_OWNER_DIED))
		return false;
	if (process->thread_count <= 1)
		return true;

	uint64_t now_ns = sys_clock_ns(CLOCK_MONOTONIC_RAW);

	if (!process->death_seen_ns)
		process->death_seen_ns = now_ns;
	return now_ns > process->death_seen_ns + OTHER_THREADS_NS;
}

uint8_t process_exec_flags(const struct trace_process *process)
{
	uint64_t offset = __atomic_load_n(&process->last_exec, __ATOMIC_ACQUIRE);

	if (process->ending != ENDING_EXEC || !offset || !space_catch_up())
		return 0;

	const struct trace_launch *exec = space_at(offset);

	return exec->record.id == process->pid
		       ? __atomic_load_n(&exec->record.flags, __ATOMIC_ACQUIRE)
		       : 0;
}

bool process_has_successor(const struct trace_process *process)
{
	return process_exec_flags(process) & LAUNCH_FOLLOWED;
}

static bool has_lost_its_pid(const struct trace_process *process)
{
	const struct trace_process *own = process_current()->record;

	/* A program with our own pid came before an exec, or has died and left us the pid. */
	return process_shares_pids(process) &&
	       ((own->pid && process->pid == own->pid) || sys_pid_is_free(process->pid));
}

bool death_is_certain(uint64_t reference)
{
	if (reference == process_current()->reference || !space_catch_up())
		return false;

	struct trace_process *process = process_at(reference);

	return !reference_holds(reference, tenancy_serial(&process->tenancy)) ||
	       was_notified(process) || process_has_successor(process) || has_lost_its_pid(process);
}
