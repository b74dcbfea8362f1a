#include "attach/safe_point.h"
#include "attach/standstill.h"
#include "attach/whereabouts.h"
#include "base/map.h"
#include <linux/futex.h>
#include <string.h>
#include <sys/syscall.h>

/* A thread that was in the wrong place runs for this long, or longer each time, up to a limit. */
#define FIRST_REST_US 50
#define LONGEST_REST_US 500
#define MAX_THREAD_BYTES 4096
/* While all threads are held for the sake of one, others are seen to for this long. */
#define SHARED_STOP_NS (NS_PER_MS / 2)

struct search {
	struct image *image;
	struct walker *walker;
	uint64_t start_ns;
	useconds_t rest_us;
};

static struct search search_begin(struct image *image)
{
	return (struct search){ image, walker_create(image), now_ns(), FIRST_REST_US };
}

static void search_deinit(struct search *search)
{
	walker_destroy(search->walker);
}

/* Returns false when it is time to give up. */
static bool search_rest(struct search *search)
{
	usleep(search->rest_us);
	if (search->rest_us < LONGEST_REST_US)
		search->rest_us++;
	threads_release_latecomers();
	return now_ns() - search->start_ns < PATIENCE_NS && !target_is_gone(search->image->target);
}

static struct error *search_refresh(struct search *search)
{
	walker_destroy(search->walker);

	struct error *error = image_read(search->image, search->image->target);

	search->walker = error ? NULL : walker_create(search->image);
	return error;
}

static bool waits_for_lock(long number, uint64_t operation)
{
	return number == SYS_futex && (operation & FUTEX_CMD_MASK) == FUTEX_WAIT;
}

/* ---- Borrowing a thread ---- */

enum rank {
	RANK_SLEEPS, /* in a call that the kernel resumes where it was */
	RANK_RUNS,
	RANK_SENSITIVE, /* in one whose timeout would begin again, or that may be half done */
	RANK_PARENT,	/* see standstill.h */
};

/* Stopping these can disturb the program a little, so for this long only better ones are tried. */
static const uint64_t choosy_ns[] = {
	[RANK_SENSITIVE] = 20 * NS_PER_MS, [RANK_PARENT] = 200 * NS_PER_MS
};

struct candidate {
	pid_t tid;
	enum rank rank;
	bool holds_allocator;
};

typedef ARRAY(struct candidate) candidate_array;

static enum rank rank_of(long number)
{
	static const long resumable[] = {
		SYS_futex, SYS_nanosleep, SYS_clock_nanosleep, SYS_restart_syscall,
		SYS_poll,  SYS_ppoll,	  SYS_select,	       SYS_pselect6,
		SYS_pause, SYS_wait4,	  SYS_rt_sigsuspend,   SYS_waitid,
		SYS_read,  SYS_accept,	  SYS_accept4,
	};

	for (size_t i = 0; i < COUNT_OF(resumable); i++)
		if (number == resumable[i])
			return RANK_SLEEPS;
	return RANK_SENSITIVE;
}

static struct candidate consider(struct search *search, pid_t tid)
{
	struct sleeping_call call = thread_sleeping_call(search->image->target, tid);

	if (call.number < 0)
		return (struct candidate){ tid, RANK_RUNS, false };
	return (struct candidate){
		tid, rank_of(call.number),
		!waits_for_lock(call.number, call.arguments[1]) &&
			whereabouts_of_sleeper(search->walker, call.stack_pointer, call.address) &
				IN_ALLOCATION
	};
}

/* The main thread comes last, since most signals are meant for it. */
static int compare_candidates(const void *left_item, const void *right_item)
{
	const struct candidate *left = left_item;
	const struct candidate *right = right_item;

	return COMPARE(left->rank, right->rank) ?: COMPARE(right->tid, left->tid);
}

/* Returns false if a thread sleeps with the allocator's lock, perhaps until another wakes it. */
static bool list_candidates(struct search *search, candidate_array *candidates)
{
	AUTO_ARRAY pid_array tids = { 0 };

	target_threads(search->image->target, &tids);
	ARRAY_EACH(tid, &tids)
		if (ARRAY_ADD(candidates, consider(search, *tid))->holds_allocator)
			return false;
	ARRAY_EACH(candidate, candidates)
		if (thread_parenthood(search->image->target, candidate->tid))
			candidate->rank = RANK_PARENT;
	ARRAY_SORT(candidates, compare_candidates);
	return true;
}

static bool can_borrow(const struct search *search, const struct held_thread *thread,
		       unsigned whereabouts)
{
	const struct user_regs_struct *registers = &thread->registers;
	uint64_t self = 0;

	if (whereabouts & ~AT_LIBC ||
	    !target_read(search->image->target, registers->fs_base, &self, sizeof(self)) ||
	    self != registers->fs_base || thread_is_in_restartable_sequence(thread))
		return false;
	/* An allocator's inner functions have no names, but they sleep only to wait for a lock. */
	if (walker_program_allocates(search->walker))
		return thread_was_asleep(thread) &&
		       !waits_for_lock((long)registers->orig_rax, registers->rsi);
	return !(whereabouts & AT_LIBC) || thread_was_asleep(thread);
}

/* Leaves the thread held if it will do. */
static struct error *try_thread(struct search *search, struct held_thread *thread,
				const struct candidate *candidate)
{
	bool is_parent;
	struct error *error = candidate->rank == RANK_PARENT
				      ? thread_hold(thread, search->image, candidate->tid)
				      : standstill_hold_childless(thread, search->image,
								  candidate->tid, &is_parent);
	unsigned whereabouts = 0;

	if (thread->state == THREAD_HELD && thread->is_group_stopped)
		error = thread_explain_stop();
	if (thread->state == THREAD_HELD && !error &&
	    can_borrow(search, thread, whereabouts = whereabouts_of_held(search->walker, thread)))
		return NULL;
	thread_release(thread);
	threads_hurry(false);
	return error ?: whereabouts & IN_NEW_OBJECT ? search_refresh(search) : NULL;
}

struct error *safe_point_borrow(struct image *image, struct held_thread *thread)
{
	CLEANUP(search_deinit) struct search search = search_begin(image);

	do {
		AUTO_ARRAY candidate_array candidates = { 0 };

		if (!list_candidates(&search, &candidates))
			continue;
		ARRAY_EACH(candidate, &candidates) {
			if (candidate->rank > candidates.items->rank &&
			    now_ns() - search.start_ns < choosy_ns[candidate->rank])
				break;

			struct error *error = try_thread(&search, thread, candidate);

			if (error || thread->state == THREAD_HELD)
				return error;
		}
	} while (search_rest(&search));
	return target_check_present(image->target)
		       ?: error_create(
				  "it stayed inside malloc, the loader or a busy function of libc, where nothing can be loaded safely; try again later");
}

/* ---- Waiting for the library to be empty ---- */

/* The loader may read our tables as it resolves a first call. It then sleeps only for a lock. */
static bool may_need_library(const struct held_thread *thread, unsigned whereabouts)
{
	bool may_resolve = !thread_was_asleep(thread) ||
			   waits_for_lock((long)thread->registers.orig_rax, thread->registers.rsi);

	return whereabouts & (IN_PROFILER | IN_NEW_OBJECT | (may_resolve ? IN_LOADER : 0));
}

static void renew_storage(const struct held_thread *thread)
{
	const struct target *target = thread->image->target;
	uint64_t pointer = thread->registers.fs_base;
	struct attachment attachment;
	char fresh[MAX_THREAD_BYTES];
	uint64_t self = 0;

	if (image_attachment(thread->image, &attachment) &&
	    attachment.thread_bytes <= sizeof(fresh) &&
	    target_read(target, (uintptr_t)attachment.thread_image, fresh,
			attachment.thread_bytes) &&
	    target_read(target, pointer, &self, sizeof(self)) && self == pointer &&
	    thread_robust_list(thread->tid))
		target_write(target, pointer + attachment.thread_offset, fresh,
			     attachment.thread_bytes);
}

/* Returns its whereabouts. */
static unsigned clear_held(struct search *search, const struct held_thread *thread,
			   struct map *cleared)
{
	unsigned whereabouts = whereabouts_of_held(search->walker, thread);

	if (!may_need_library(thread, whereabouts)) {
		renew_storage(thread);
		map_set(cleared, thread->tid, true);
	}
	return whereabouts;
}

static struct error *try_to_clear(struct search *search, pid_t tid, struct map *cleared)
{
	struct standstill standstill = { 0 };
	struct held_thread *thread;
	struct error *error = standstill_begin_for(&standstill, search->image, tid, &thread);
	uint64_t deadline_ns = now_ns() + SHARED_STOP_NS;
	unsigned whereabouts = thread ? clear_held(search, thread, cleared) : 0;

	if (!thread)
		map_set(cleared, tid, true);
	ARRAY_EACH(other, &standstill.threads)
		if (other != thread && other->state == THREAD_HELD &&
		    !map_get(cleared, other->tid) && now_ns() < deadline_ns)
			whereabouts |= clear_held(search, other, cleared);
	standstill_end(&standstill);
	return error ?: whereabouts & IN_NEW_OBJECT ? search_refresh(search) : NULL;
}

struct error *safe_point_clear_library(struct image *image)
{
	CLEANUP(search_deinit) struct search search = search_begin(image);
	AUTO_ARRAY pid_array waiting = { 0 };
	AUTO_MAP struct map cleared = { 0 };

	target_threads(image->target, &waiting);
	do {
		size_t kept = 0;

		ARRAY_EACH(tid, &waiting) {
			struct error *error = map_get(&cleared, *tid)
						      ? NULL
						      : try_to_clear(&search, *tid, &cleared);

			if (error)
				return error;
			if (!map_get(&cleared, *tid))
				waiting.items[kept++] = *tid;
		}
		waiting.count = kept;
	} while (waiting.count && search_rest(&search));
	if (!waiting.count)
		return NULL;
	return error_create("its thread %d has not come out of the loader or of tscprof's code",
			    *waiting.items);
}
