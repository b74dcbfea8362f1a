#include "run/process.h"
#include "base/critical.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/sys.h"
#include "run/arrival.h"
#include "run/catalog.h"
#include "run/clock.h"
#include "run/death.h"
#include "run/run.h"
#include "shared/format/liveness.h"
#include "space/pool.h"
#include <string.h>

static struct process *self;

/* What a forked child finds of its parent. */
static struct {
	uint64_t reference;
	struct trace_text command;
	uint32_t pid;
	uint64_t pid_namespace;
} parent;

/* This thread is forking, and has made its parent's record stay for the child. */
static __thread bool holds_parent;

bool process_runs(const struct trace_header *header, const struct trace_process *process)
{
	if ((process->ending != ENDING_NONE && process->ending != ENDING_EXEC) ||
	    sys_pid_is_free(process->pid))
		return false;

	struct liveness_host host = { file_read_short, sys_pid_namespace() };

	return liveness_process_runs(&host, header, process);
}

/*
 * A process can see its parent's pid only if they share a namespace, which spares a look into
 * /proc. Pid 1 proves nothing, since every namespace has one.
 */
static uint64_t own_pid_namespace(long parent_pid)
{
	return parent_pid > 1 && parent_pid == parent.pid ? parent.pid_namespace
							  : sys_pid_namespace();
}

/* An exec keeps a process's age, which tells its new program from a new holder of its pid. */
static uint64_t own_age_ns(void)
{
	uint64_t birth_ns =
		liveness_own_birth_ns(&(struct liveness_host){ .read_file = file_read_short });
	uint64_t now_ns = sys_clock_ns(CLOCK_BOOTTIME);

	return birth_ns && now_ns > birth_ns ? now_ns - birth_ns : 0;
}

bool process_shares_pids(const struct trace_process *other)
{
	return other->pid_namespace && other->pid_namespace == self->record->pid_namespace;
}

bool process_has_its_catalog(void)
{
	return reference_holds(parent.reference,
			       tenancy_serial(&process_at(parent.reference)->tenancy));
}

/* Pairs with end_process() in round.c: either it sees the count, or we see the vacancy. */
static bool hold_parent(void)
{
	if (!process_has_its_catalog())
		return false;
	__atomic_add_fetch(&process_at(parent.reference)->forks_begun, 1, __ATOMIC_SEQ_CST);
	return process_has_its_catalog();
}

void process_before_fork(void)
{
	holds_parent = hold_parent();
}

void process_after_fork(void)
{
	holds_parent = false;
}

/*
 * A parent that has numbered nothing itself is not needed, so the child holds the parent's source
 * instead. Otherwise a chain of forks would keep every record in it. In an attached run, the counts
 * do not show the sites that have been given their earlier numbers.
 */
static void bypass_parent(struct trace_process *child)
{
	struct trace_process *held = process_at(child->forked_from);

	if (run.is_attached || !held->forked_from || catalog_has_grown_since(held))
		return;
	child->forked_from = held->forked_from;
	__atomic_add_fetch(&process_at(child->forked_from)->forks_begun, 1, __ATOMIC_SEQ_CST);
	__atomic_sub_fetch(&held->forks_begun, 1, __ATOMIC_SEQ_CST);
}

static void register_self(void)
{
	self->pid = sys_pid();
	self->is_forked = parent.reference;
	/* The child of a raw clone registers at its first call, and may have waited too long. */
	if (self->is_forked && !holds_parent && !hold_parent()) {
		run_count_loss(LOSS_ORPHANS, 1);
		return;
	}
	holds_parent = false;

	long parent_pid = sys(SYS_getppid);
	struct trace_process record = {
		.forked_from = parent.reference,
		.pid = self->pid,
		.parent_pid = parent_pid < 0 ? 0 : parent_pid,
		.pid_namespace = own_pid_namespace(parent_pid),
		.start_ticks = clock_now(),
		.boottime_seconds = sys_clock_ns(CLOCK_BOOTTIME) / NS_PER_SECOND,
		.command = parent.command,
		.age_ns = self->is_forked ? 0 : own_age_ns(),
	};

	catalog_set_inheritance(&record);
	if (self->is_forked)
		bypass_parent(&record);

	uint64_t offset = pool_take(&process_pool, &record);
	uint64_t none = 0;

	if (!offset) {
		run_count_loss(LOSS_PROCESSES, 1);
		return;
	}
	self->record = process_at(offset);
	self->catalog =
		(struct stream){ &space, &self->record->catalog, &self->last_catalog_block };
	self->reference = pool_publish(&process_pool, offset);
	__atomic_compare_exchange_n(&run.header->first_process, &none, self->reference, false,
				    __ATOMIC_RELEASE, __ATOMIC_RELAXED);
	parent.reference = self->reference;
	parent.pid = self->pid;
	parent.pid_namespace = record.pid_namespace;
	if (!record.pid_namespace || record.pid_namespace != run.header->pid_namespace)
		death_arrange_notice(self->record);
	if (!self->is_forked && self->reference != run.header->first_process)
		arrival_announce(self->record);
}

static void store_command(char *const *argv)
{
	size_t bytes = 0;

	for (char *const *word = argv; *word && bytes < TRACE_CUT_COMMAND_BYTES; word++)
		bytes += strlen(*word) + 1;
	if (bytes > TRACE_CUT_COMMAND_BYTES)
		bytes = TRACE_CUT_COMMAND_BYTES;

	char *text = space_add_text(&parent.command, bytes);

	for (size_t done = 0; text && done < bytes; argv++) {
		size_t length = strlen(*argv);

		/* The room is zeroed, so skipping a byte ends the word. */
		memcpy(text + done, *argv, length < bytes - done ? length : bytes - done - 1);
		done += length + 1;
	}
}

bool process_start(char *const *argv)
{
	self = memory_keep_unforked(sizeof(*self));
	if (!self)
		return false;
	self->is_set_up = !argv;
	if (!argv)
		return true;
	store_command(argv);
	return process_current();
}

struct process *process_current(void)
{
	/* Pairs with the store below, for the other threads of a forked child. */
	if (!__atomic_load_n(&self->is_set_up, __ATOMIC_ACQUIRE)) {
		lock_take(LOCK_PROCESS);
		if (!self->is_set_up)
			register_self();
		__atomic_store_n(&self->is_set_up, true, __ATOMIC_RELEASE);
		lock_release(LOCK_PROCESS);
	}
	return self->record ? self : NULL;
}

struct process *process_if_registered(void)
{
	return self->is_set_up && self->record ? self : NULL;
}

void process_forget(void)
{
	*self = (struct process){ 0 };
}

bool process_is_own(const struct process *process)
{
	uint32_t pid = sys_pid();

	return !pid || pid == process->pid;
}

void process_set_ending(struct process *process, enum trace_ending ending, int status)
{
	process->record->end_ticks = ending == ENDING_NONE ? 0 : clock_now();
	process->record->exit_status = status;
	/* Of two processes that end together, each then sees at least one of the endings. */
	__atomic_store_n(&process->record->ending, ending, __ATOMIC_SEQ_CST);
}

void process_withdraw_exec(void)
{
	struct process *process = process_if_registered();

	if (!process || process->record->ending != ENDING_EXEC)
		return;
	process->failed_execs++;
	process_set_ending(process, ENDING_NONE, 0);
}
