#include "run/family.h"
#include "base/sys.h"
#include "run/clock.h"
#include "run/death.h"
#include "run/run.h"
#include "space/pool.h"

/* A child that has not registered after this long has failed, or is not recorded. */
#define ARRIVAL_NS (250 * NS_PER_MS)

/* One in another pid namespace is taken to run until notice comes of its death. */
static bool may_run(const struct process *process, uint64_t reference)
{
	const struct trace_process *other = process_at(reference);

	if (other->pid_namespace != process->record->pid_namespace)
		return other->ending == ENDING_EXEC || !death_is_certain(reference);
	return other->pid != process->pid &&
	       (other->pid == sys(SYS_getppid) || process_runs(run.header, other));
}

/* Whether a process with this pid has registered, with this serial or a later one. */
static bool has_registered(uint32_t pid, uint64_t pid_namespace, uint64_t least_serial)
{
	uint64_t offset = __atomic_load_n(&run.header->last_process, __ATOMIC_SEQ_CST);

	for (bool is_mapped = space_catch_up(); is_mapped && offset;) {
		const struct trace_process *other = process_at(offset);
		uint64_t serial = tenancy_serial(&other->tenancy);

		if (!serial_is_vacant(serial) && serial >= least_serial && other->pid == pid &&
		    other->pid_namespace == pid_namespace)
			return true;
		offset = other->previous;
	}
	return false;
}

/* A program that has been executed may yet register, or start others that do. */
static bool may_record(const struct process *process, uint64_t offset)
{
	const struct trace_process *other = process_at(offset);
	uint64_t serial = tenancy_serial(&other->tenancy);
	/* Pairs with process_set_ending(). */
	enum trace_ending ending = __atomic_load_n(&other->ending, __ATOMIC_SEQ_CST);

	if (serial_is_vacant(serial))
		return false;
	if (ending == ENDING_EXEC)
		return may_run(process, reference_to(offset, serial)) &&
		       !process_has_successor(other) &&
		       !has_registered(other->pid, other->pid_namespace, serial + 1);
	return ending == ENDING_NONE && may_run(process, reference_to(offset, serial));
}

/* The list of a large build is long, so whoever was found last time is tried first. */
static bool has_other_process(const struct process *process)
{
	struct trace_header *header = run.header;
	uint64_t witness = __atomic_load_n(&header->live_process, __ATOMIC_ACQUIRE);
	uint64_t next_serial = __atomic_load_n(&header->processes.next_serial, __ATOMIC_SEQ_CST);
	uint64_t newest = __atomic_load_n(&header->last_process, __ATOMIC_SEQ_CST);

	if (!space_catch_up())
		return true;

	const struct trace_process *first = process_at(header->first_process);

	if ((first->ending == ENDING_NONE && may_record(process, header->first_process)) ||
	    (witness && may_record(process, witness)))
		return true;
	for (uint64_t offset = newest; offset; offset = process_at(offset)->previous)
		if (may_record(process, offset)) {
			__atomic_store_n(&header->live_process, offset, __ATOMIC_RELEASE);
			return true;
		}
	/* Whoever has registered meanwhile ends after us, and so will ask again. */
	return next_serial != __atomic_load_n(&header->processes.next_serial, __ATOMIC_SEQ_CST);
}

static struct trace_files *files(void)
{
	return space_at(run.header->files);
}

/* 0 in a process that may read no clock. */
static uint64_t now_ns(void)
{
	return clock_way == CLOCK_WAY_NONE ? 0 : clock_monotonic_raw_ns();
}

void family_expect_child(void)
{
	__atomic_store_n(&files()->last_launch_ns, now_ns(), __ATOMIC_SEQ_CST);
	__atomic_add_fetch(&files()->arriving_forks, 1, __ATOMIC_SEQ_CST);
}

void family_note_arrival(void)
{
	__atomic_sub_fetch(&files()->arriving_forks, 1, __ATOMIC_SEQ_CST);
}

void family_expect_program(uint32_t pid)
{
	__atomic_store_n(&files()->last_launch_ns, now_ns(), __ATOMIC_SEQ_CST);
	__atomic_store_n(&files()->last_launch_pid, pid, __ATOMIC_SEQ_CST);
}

static bool expects_arrival(const struct process *process)
{
	uint32_t pid = __atomic_load_n(&files()->last_launch_pid, __ATOMIC_SEQ_CST);

	if (now_ns() - __atomic_load_n(&files()->last_launch_ns, __ATOMIC_SEQ_CST) > ARRIVAL_NS)
		return false;
	return __atomic_load_n(&files()->arriving_forks, __ATOMIC_SEQ_CST) ||
	       (pid && sys(SYS_kill, pid, 0) == 0 &&
		!has_registered(pid, process->record->pid_namespace, 0));
}

/* A child joins the list before it stops being expected, so the list is read again afterwards. */
bool family_has_ended(const struct process *process)
{
	return !has_other_process(process) && !expects_arrival(process) &&
	       !has_other_process(process);
}
