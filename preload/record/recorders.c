/*
 * Hands recorders to threads, and takes them back. Nothing runs when a thread exits, since its last
 * wrapped calls come after any destructor: a new thread looks for one that has gone instead.
 */
#include "base/critical.h"
#include "base/memory.h"
#include "base/scratch.h"
#include "base/sys.h"
#include "record/pacing.h"
#include "record/recorder.h"
#include "record/stacks.h"
#include "run/clock.h"
#include "run/process.h"
#include "run/run.h"
#include "shared/fold/budget.h"
#include "shared/text/text.h"
#include "space/space.h"
#include <sys/prctl.h>

#define RECORDERS_PER_MAPPING 64
/*
 * A new thread asks the kernel about only this many others, so that it starts quickly. The price is
 * that about one ring in 16 still belongs to a thread that has exited.
 */
#define THREADS_CHECKED 16
/*
 * A search for migrants reads every thread's ring, so it gets one part in this many of a thread's
 * time. Threads that fold more often than that soon find their own stray exits.
 */
#define SEARCH_SPACING 64

static struct recorder no_recorder MEMORY_LARGE;
__thread struct recorder *current_recorder = &no_recorder;

/* For a process's first thread, beside the other things that a forked child must set up. */
static struct recorder *first_recorder;

extern uintptr_t *__libc_stack_end;
static uintptr_t main_thread_pointer;

static struct fold_site describe_site(struct fold *fold, uint32_t site)
{
	(void)fold;
	return site_describe(site);
}

static uint64_t count_threads(struct fold *fold)
{
	(void)fold;
	return process_current()->record->thread_count;
}

static void mark_migrating(struct fold *fold, uint32_t site)
{
	(void)fold;
	site_mark_migrating(site);
}

static uint64_t read_clock(void)
{
	return clock_now();
}

static enum fold_room find_room(struct fold *fold, uint64_t bytes)
{
	return budget_draw(&run.header->drawn_bytes, space_at(fold->state.thread), bytes);
}

static struct fold_host fold_host = {
	.store = &space,
	.scratch = { scratch_allocate, scratch_release, scratch_extend },
	.describe_site = describe_site,
	.count_threads = count_threads,
	.mark_migrating = mark_migrating,
	.read_clock = read_clock,
	.find_room = find_room,
	.on_long_call = pacing_saw_long_call,
	.on_slow_floor = stacks_raise_floor,
};

bool recorders_init(uintptr_t main_pointer)
{
	main_thread_pointer = main_pointer;
	fold_host.header = run.header;
	fold_host.reading_count = run.header->reading_count;
	first_recorder = memory_keep_unforked(sizeof(*first_recorder));
	return first_recorder && scratch_init();
}

static bool has_exited(const struct process *process, const struct recorder *recorder)
{
	return recorder->has_ended ||
	       (recorder->tid && sys(SYS_tgkill, process->pid, recorder->tid, 0) == -ESRCH);
}

static bool should_search(const struct recorder *recorder)
{
	return process_current()->record->thread_count > 1 &&
	       clock_now() >= recorder->next_search_ticks &&
	       migrants_are_possible(&recorder->ring.fold, ring_unfolded_events(&recorder->ring));
}

/* Under LOCK_LOGS, which keeps the others' rings open. */
static void search_for_migrants(struct recorder *recorder)
{
	struct event_span own = ring_unfolded_events(&recorder->ring);
	uint64_t start_ticks = clock_now();

	for (struct recorder *other = process_current()->recorders; other; other = other->next)
		if (other != recorder && other->ring.log)
			migrants_find(&recorder->ring.fold, own,
				      ring_unfolded_events(&other->ring));
	recorder->next_search_ticks = start_ticks + SEARCH_SPACING * (clock_now() - start_ticks);
}

void recorder_find_migrants(struct recorder *recorder)
{
	if (!should_search(recorder))
		return;
	lock_take(LOCK_LOGS);
	search_for_migrants(recorder);
	lock_release(LOCK_LOGS);
}

/* These three return false if the deadline came first. */

static bool catch_up(struct recorder *recorder, uint64_t deadline_ticks)
{
	recorder->cursor = NULL;
	if (!recorder->ring.log)
		return true;
	if (should_search(recorder))
		search_for_migrants(recorder);
	return ring_catch_up(&recorder->ring,
			     recorder == current_recorder ? &recorder->spell : NULL,
			     deadline_ticks);
}

static bool close_ring(struct recorder *recorder, uint64_t deadline_ticks)
{
	recorder->countdown_shift = 0;
	recorder->owed_ticks = 0;
	return !recorder->ring.log || ring_close(&recorder->ring, deadline_ticks);
}

static bool retire(struct recorder *recorder, uint64_t deadline_ticks)
{
	recorder->has_ended = recorder->ring.fold.thread_has_exited = true;
	return catch_up(recorder, deadline_ticks) && close_ring(recorder, deadline_ticks);
}

/* Leaving off costs another ring and more memory, so time without a CPU is no reason for it. */
static bool retire_in_one_slice(struct recorder *recorder)
{
	const uint64_t end_cpu_ticks = slice_deadline(spell_cpu_ticks());
	uint64_t left_ticks = slice_deadline(0);

	while (!retire(recorder, clock_now() + left_ticks)) {
		uint64_t cpu_ticks = spell_cpu_ticks();

		if (!cpu_ticks || cpu_ticks >= end_cpu_ticks)
			return false;
		left_ticks = end_cpu_ticks - cpu_ticks;
	}
	return true;
}

void recorder_retire_predecessor(struct recorder *recorder, uint64_t deadline_ticks)
{
	if (!recorder->predecessor)
		return;
	lock_take(LOCK_LOGS);
	/* Another new thread may have finished the work, and taken that recorder. */
	if (!recorder->predecessor->has_ended || retire(recorder->predecessor, deadline_ticks))
		recorder->predecessor = NULL;
	lock_release(LOCK_LOGS);
}

static struct recorder *find_abandoned(struct process *process, uint32_t tid)
{
	struct recorder *first =
		process->next_to_check ? process->next_to_check : process->recorders;
	struct recorder *recorder = first;

	for (int checked = 0; recorder && checked < THREADS_CHECKED; checked++) {
		process->next_to_check = recorder->next ? recorder->next : process->recorders;
		/* A thread's stack or id is given to another only once the first has gone. */
		if (recorder->thread_pointer == arch_thread_pointer() ||
		    (tid && recorder->tid == tid) || has_exited(process, recorder))
			return recorder;
		if ((recorder = process->next_to_check) == first)
			break;
	}
	return NULL;
}

static struct recorder *create_recorder(struct process *process, uint32_t tid)
{
	/* No other thread may have it: after a raw clone, the first may still point at it. */
	if (!process->recorders && tid == process->pid) {
		arch_clear(first_recorder, sizeof(*first_recorder));
		return process->recorders = first_recorder;
	}
	if (!process->spare_count) {
		process->spare_recorders =
			memory_map_unforked(RECORDERS_PER_MAPPING * sizeof(struct recorder));
		if (!process->spare_recorders)
			return NULL;
		process->spare_count = RECORDERS_PER_MAPPING;
	}

	struct recorder *recorder = process->spare_recorders++;

	process->spare_count--;
	recorder->next = process->recorders;
	return process->recorders = recorder;
}

static struct recorder *take_recorder(struct process *process)
{
	uint32_t tid = process_is_own(process) ? sys(SYS_gettid) : 0;
	struct recorder *recorder = find_abandoned(process, tid);
	struct recorder *predecessor = recorder && !retire_in_one_slice(recorder) ? recorder : NULL;

	if ((!recorder || predecessor) && !(recorder = create_recorder(process, tid)))
		return NULL;
	recorder->predecessor = predecessor;
	recorder->has_ended = false;
	recorder->is_in_use = true;
	recorder->tid = tid;
	recorder->thread_pointer = arch_thread_pointer();
	recorder->number = ++process->record->thread_count;
	recorder->pacer.random =
		word_hash(run.header->run_id + process->reference + recorder->number);
	return recorder;
}

static struct trace_thread *thread_record(const struct recorder *recorder)
{
	return space_at(recorder->ring.fold.state.thread);
}

/* glibc puts a new thread's own data at the top of its stack. */
static uintptr_t own_stack_top(const struct recorder *recorder)
{
	return recorder->thread_pointer == main_thread_pointer ? (uintptr_t)__libc_stack_end
							       : recorder->thread_pointer;
}

static struct trace_event *open_ring(struct process *process, struct recorder *recorder,
				     bool is_reopened)
{
	bool is_inside_calls = is_reopened || run.is_attached ||
			       (process->is_forked && recorder->tid == process->pid);
	struct trace_thread identity = {
		.record = { .kind = RECORD_THREAD,
			    .words = sizeof(identity) / WORD_BYTES,
			    .flags = is_inside_calls ? THREAD_BEGAN_INSIDE_CALLS : 0,
			    .id = recorder->tid ? recorder->tid : process->pid },
		.process = process->reference,
		.number = recorder->number,
		.own_stack = event_stack(event_tag(own_stack_top(recorder), 0, 0)),
	};
	struct trace_event *slot = ring_open(&recorder->ring, &fold_host, identity);

	recorder->has_no_ring = !slot;
	if (slot) {
		recorder->ring.fold.context = recorder;
		spell_begin(&recorder->spell);
		pacing_begin_thread(recorder);
		stacks_begin_thread(recorder, own_stack_top(recorder));
		sites_touch_code();
		sys(SYS_prctl, PR_GET_NAME, thread_record(recorder)->name);
	}
	return slot;
}

static struct recorder *refused_recorder(void)
{
	static struct recorder refused MEMORY_LARGE;

	refused.has_no_ring = true;
	return &refused;
}

struct trace_event *recorder_attach(void)
{
	struct process *process = process_current();
	struct recorder *recorder = current_recorder;
	struct trace_event *slot = NULL;

	if (!process) {
		current_recorder = refused_recorder();
		return NULL;
	}
	lock_take(LOCK_LOGS);

	/* Its ring was closed for an exit that is under way, or an exec that failed. */
	bool is_reopened = recorder->is_in_use;

	if (is_reopened)
		process_withdraw_exec();
	else
		recorder = take_recorder(process);
	if (recorder)
		slot = open_ring(process, recorder, is_reopened);
	current_recorder = recorder ? recorder : refused_recorder();
	lock_release(LOCK_LOGS);
	return slot;
}

/* The call that ends the program does not count, since nothing lies inside it. */
static bool has_open_calls(const struct recorder *recorder)
{
	const struct trace_fold_state *state = &recorder->ring.fold.state;

	if (state->depth != 1 || state->parked_count)
		return state->depth || state->parked_count;

	const struct trace_frame *only = space_at(state->frames);

	return !site_wrapper(&sites[only->site])->definition->hook;
}

/* After this many failed execs the ring stays open, and a later thread salvages it. */
#define MOST_REOPENINGS 2

static void release_own(struct recorder *recorder, bool may_fail)
{
	if (recorder->ring.log)
		spell_end_last(&recorder->spell);
	catch_up(recorder, FOLD_NO_DEADLINE);
	if (!recorder->ring.log || !may_fail ||
	    (!has_open_calls(recorder) && process_current()->failed_execs < MOST_REOPENINGS))
		close_ring(recorder, FOLD_NO_DEADLINE);
}

void recorders_release(struct process *process, bool may_fail)
{
	lock_take(LOCK_LOGS);
	/* The others go first, since their stray exits bear on how this thread's calls pair. */
	for (struct recorder *other = process->recorders; other; other = other->next)
		if (other != current_recorder && other->ring.log && has_exited(process, other))
			retire(other, FOLD_NO_DEADLINE);
	if (current_recorder->is_in_use)
		release_own(current_recorder, may_fail);
	lock_release(LOCK_LOGS);
}

void recorder_forget(void)
{
	current_recorder = &no_recorder;
}

void recorders_name_thread(uintptr_t thread_pointer, const char *name)
{
	struct process *process = process_current();

	if (!process)
		return;
	lock_take(LOCK_LOGS);
	for (struct recorder *recorder = process->recorders; recorder; recorder = recorder->next) {
		if (recorder->thread_pointer == thread_pointer && recorder->ring.log &&
		    !has_exited(process, recorder)) {
			struct text text =
				text_over(thread_record(recorder)->name, TRACE_THREAD_NAME_BYTES);

			text_add(&text, name);
			break;
		}
	}
	lock_release(LOCK_LOGS);
}
