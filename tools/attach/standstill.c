#include "attach/standstill.h"
#include "base/map.h"

/* If a thread takes longer than this to stop, the others go on meanwhile. It doubles each time. */
#define FIRST_WAIT_NS (2 * NS_PER_MS)
/* The others wait this long for one that may be a parent, which must not be traced alone. */
#define PARENT_WAIT_NS (200 * NS_PER_MS)

struct newcomer {
	pid_t tid;
	enum parenthood parenthood;
	struct timed_sleep sleep;
};

typedef ARRAY(struct newcomer) newcomer_array;

static int compare_newcomers(const void *left, const void *right)
{
	return COMPARE(((const struct newcomer *)left)->parenthood,
		       ((const struct newcomer *)right)->parenthood);
}

/* Lists the threads that have not been asked to stop, in the order in which to ask them. */
static void list_newcomers(const struct standstill *standstill, const struct target *target,
			   newcomer_array *newcomers)
{
	AUTO_ARRAY pid_array tids = { 0 };
	AUTO_MAP struct map asked = { 0 };

	target_threads(target, &tids);
	ARRAY_EACH(thread, &standstill->threads)
		map_set(&asked, thread->tid, thread->state != THREAD_GONE);
	ARRAY_EACH(tid, &tids) {
		if (map_get(&asked, *tid))
			continue;

		struct newcomer *newcomer = ARRAY_ADD(newcomers, (struct newcomer){ .tid = *tid });

		newcomer->parenthood = thread_parenthood(target, *tid);
		if (!newcomer->parenthood && *tid == target->pid)
			newcomer->parenthood = PARENT_MAYBE;
		if (!standstill->threads.count)
			newcomer->sleep = timeout_observe(target, *tid);
	}
	ARRAY_SORT(newcomers, compare_newcomers);
}

/* A thread that has been asked will stop before it sees any result, and so is out of harm's way. */
static struct error *interrupt(struct standstill *standstill, const struct image *image,
			       const newcomer_array *newcomers)
{
	ARRAY_EACH(newcomer, newcomers) {
		struct held_thread *thread =
			ARRAY_ADD(&standstill->threads, (struct held_thread){ 0 });
		struct error *error = thread_seize(thread, image, newcomer->tid);

		if (error)
			return error;
		thread->sleep = newcomer->sleep;
		thread_interrupt(thread);
	}
	return NULL;
}

/* Returns one that has not stopped by then, or NULL. */
static struct held_thread *await_all(struct standstill *standstill, uint64_t deadline_ns)
{
	struct held_thread *slow = NULL;

	ARRAY_EACH(thread, &standstill->threads)
		if (thread_await(thread, deadline_ns) == THREAD_RUNNING &&
		    (!thread_parenthood(thread->image->target, thread->tid) ||
		     thread_await(thread, deadline_ns + PARENT_WAIT_NS) == THREAD_RUNNING))
			slow = thread;
	return slow;
}

/* Waits for one of the slow threads, and holds none of the others for longer than a moment. */
static bool await_alone(struct standstill *standstill, struct held_thread *slow,
			uint64_t deadline_ns)
{
	do {
		for (size_t i = standstill->threads.count; i--;) {
			struct held_thread *thread = &standstill->threads.items[i];

			if (thread != slow && thread_await(thread, 0) == THREAD_HELD)
				thread_release(thread);
		}
		threads_release_latecomers();
	} while (thread_await(slow, now_ns() + FIRST_WAIT_NS) == THREAD_RUNNING &&
		 now_ns() < deadline_ns);
	return slow->state != THREAD_RUNNING;
}

struct error *standstill_begin(struct standstill *standstill, const struct image *image)
{
	uint64_t deadline_ns = now_ns() + PATIENCE_NS;

	for (uint64_t wait_ns = FIRST_WAIT_NS;;) {
		AUTO_ARRAY newcomer_array next = { 0 };

		list_newcomers(standstill, image->target, &next);
		threads_hurry(true);

		struct error *error = interrupt(standstill, image, &next);
		struct held_thread *slow = await_all(standstill, now_ns() + wait_ns);

		if (error || (error = target_check_present(image->target)) ||
		    (!slow && !next.count))
			return error;
		if (slow && !await_alone(standstill, slow, deadline_ns))
			return thread_explain_delay(slow);
		wait_ns *= slow ? 2 : 1;
	}
}

struct error *standstill_hold_childless(struct held_thread *thread, const struct image *image,
					pid_t tid, bool *is_parent)
{
	/* The look must not grow old while we wait for a CPU. */
	threads_hurry(true);
	thread->state = THREAD_GONE;
	if ((*is_parent = thread_parenthood(image->target, tid)))
		return NULL;

	struct error *error = thread_hold(thread, image, tid);
	AUTO_ARRAY pid_array children = { 0 };

	/* It may have forked since, and must then be let go before that child can exit. */
	thread_children(image->target, tid, &children);
	if ((*is_parent = !error && children.count))
		thread_release(thread);
	return error;
}

struct error *standstill_begin_for(struct standstill *standstill, const struct image *image,
				   pid_t tid, struct held_thread **thread)
{
	bool is_parent;
	struct error *error = standstill_hold_childless(
		ARRAY_ADD(&standstill->threads, (struct held_thread){ 0 }), image, tid, &is_parent);

	if (is_parent) {
		standstill->threads.count--;
		error = standstill_begin(standstill, image);
	}
	*thread = NULL;
	ARRAY_EACH(each, &standstill->threads)
		if (!error && each->tid == tid && each->state == THREAD_HELD)
			*thread = each;
	return error;
}

void standstill_end(struct standstill *standstill)
{
	while (standstill->threads.count)
		thread_release(&standstill->threads.items[--standstill->threads.count]);
	ARRAY_FREE(&standstill->threads);
	threads_hurry(false);
}
