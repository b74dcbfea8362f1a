/* Each side leaves a word in the slot for its pid, and whichever comes second marks the launch. */
#include "run/arrival.h"
#include "base/sys.h"
#include "run/process.h"
#include "run/run.h"
#include "shared/fold/word_table.h"
#include "space/space.h"

/* A launch leaves the offset of its record, which is even. */
static uint64_t word_of_program(uint32_t pid)
{
	return (uint64_t)pid << 1 | 1;
}

/* Returns NULL if the trace has no room. */
static uint64_t *slot_for(const struct trace_process *process, uint32_t pid)
{
	uint64_t *slots = space_shared_table(&run.header->meetings, TRACE_MEETING_SLOTS);

	return slots ? &slots[(word_hash(process->pid_namespace) + pid) % TRACE_MEETING_SLOTS]
		     : NULL;
}

static void mark_followed(struct trace_launch *launch)
{
	__atomic_fetch_or(&launch->record.flags, LAUNCH_FOLLOWED, __ATOMIC_RELEASE);
}

void arrival_expect(const struct trace_process *launcher, uint64_t offset, bool is_spawn)
{
	struct trace_launch *launch = space_at(offset);
	uint32_t pid = launch->record.id;
	uint64_t *slot = pid ? slot_for(launcher, pid) : NULL;

	if (slot && __atomic_exchange_n(slot, offset, __ATOMIC_ACQ_REL) == word_of_program(pid) &&
	    is_spawn)
		mark_followed(launch);
}

void arrival_announce(const struct trace_process *program)
{
	uint64_t *slot = slot_for(program, program->pid);
	uint64_t offset =
		slot ? __atomic_exchange_n(slot, word_of_program(program->pid), __ATOMIC_ACQ_REL)
		     : 0;

	if (offset && offset % WORD_BYTES == 0 && space_catch_up() &&
	    ((struct trace_launch *)space_at(offset))->record.id == program->pid)
		mark_followed(space_at(offset));
}

enum launch_fate arrival_settle(const struct trace_process *launcher, uint64_t offset)
{
	const struct trace_launch *launch = space_at(offset);
	uint32_t pid = launch->record.id;
	/* After an exec that worked, the program that made it does nothing more. */
	bool has_failed = pid == launcher->pid && launcher->ending != ENDING_EXEC;
	const uint8_t answers = LAUNCH_FAILED | LAUNCH_FOLLOWED;

	/* Nobody can ask after a pid in another namespace. Those have had their time. */
	if (pid && !has_failed && !(launch->record.flags & answers) &&
	    process_shares_pids(launcher) && !sys_pid_is_free(pid))
		return FATE_OPEN;

	uint64_t *slot = slot_for(launcher, pid);
	uint8_t flags = __atomic_load_n(&launch->record.flags, __ATOMIC_ACQUIRE);

	if (slot)
		__atomic_compare_exchange_n(slot, &offset, 0, false, __ATOMIC_ACQ_REL,
					    __ATOMIC_RELAXED);
	return has_failed || flags & answers ? FATE_UNREMARKABLE : FATE_UNRECORDED;
}
