#include "attach/guest.h"
#include "attach/code_change.h"
#include "attach/headroom.h"
#include "attach/safe_point.h"
#include "attach/seccomp.h"
#include "shared/format/liveness.h"
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>

/* A tscprof whose launcher has been killed needs a moment to detach. */
#define OWNER_WAIT_NS (2 * NS_PER_SECOND)
#define NEW_THREAD_WAIT_NS (200 * NS_PER_MS)
#define POLL_US 2000

#define AUTO_IMAGE CLEANUP(image_deinit)

/* ---- Obstacles ---- */

/* It cannot be told from a thread that has not run yet, except by waiting. */
static bool is_foreign(const struct target *target, pid_t tid)
{
	uint64_t deadline_ns = now_ns() + NEW_THREAD_WAIT_NS;

	while (!thread_robust_list(tid) && thread_robust_list(target->pid)) {
		if (thread_is_dead(target, tid))
			return false;
		if (now_ns() > deadline_ns)
			return true;
		usleep(POLL_US);
	}
	return false;
}

static struct error *check_thread(const struct image *image, pid_t tid)
{
	AUTO_FREE char *status = target_file(image->target, NULL, "task/%d/status", tid);
	struct error *error = thread_check_tracer(status);

	if (error)
		return error;
	if (*status_field(status, "State") == 'T')
		return thread_explain_stop();
	if (!strncmp(status_field(status, "x86_Thread_features"), "shstk", strlen("shstk")))
		return error_create("it runs with a shadow stack; start the program with tscprof");
	return seccomp_check(image, tid, status);
}

static struct error *check_threads(const struct image *image, bool is_arriving)
{
	AUTO_ARRAY pid_array tids = { 0 };
	struct error *error = NULL;

	target_threads(image->target, &tids);
	ARRAY_EACH(tid, &tids) {
		error = error ?: check_thread(image, *tid);
		if (!error && is_arriving && is_foreign(image->target, *tid))
			error = error_create(
				"glibc did not start its thread %d; start the program with tscprof",
				*tid);
	}
	return error;
}

static struct error *check_arrival(const struct image *image)
{
	return headroom_check(image) ?: check_threads(image, true);
}

static bool is_ours(const struct attachment *attachment, const struct errand_kit *kit)
{
	return attachment->state > ATTACH_IDLE &&
	       !memcmp(&attachment->owner, &kit->owner, sizeof(kit->owner));
}

/* One in another pid namespace cannot be asked after. */
static bool may_live(const struct attach_owner *owner, const struct errand_kit *kit)
{
	return owner->pid_namespace != kit->owner.pid_namespace ||
	       (pid_stat((pid_t)owner->pid, STAT_START_TIME) == owner->start_time &&
		pid_stat((pid_t)owner->pid, STAT_STATE) != 'Z');
}

static bool is_taken(const struct attachment *attachment, const struct errand_kit *kit)
{
	return attachment->turn % 2 ||
	       (attachment->state > ATTACH_IDLE && !is_ours(attachment, kit) &&
		may_live(&attachment->owner, kit));
}

static struct error *check_library(const struct image *image, const struct errand_kit *kit,
				   struct attachment *attachment)
{
	if (!image_attachment(image, attachment))
		return NULL;
	if (attachment->version != ATTACHMENT_VERSION)
		return error_create(
			"it holds the library of another version of tscprof; use that version, or restart the program");
	if (attachment->state == ATTACH_PRELOADED)
		return error_create(
			"it was started with libtscprof.so, and is being recorded already; read that trace with tscreport");
	if (!is_taken(attachment, kit))
		return NULL;
	return error_create(
		"it is being recorded already, by process %" PRIu64 "%s", attachment->owner.pid,
		attachment->owner.pid_namespace == kit->owner.pid_namespace
			? "; end that tscprof first"
			: " of another pid namespace; end that tscprof, or if it was killed, attach from that namespace");
}

/*
 * The lock keeps two tscprofs from getting in each other's way, and only those who may trace the
 * process can take it. A process that another tscprof follows has no lock, but names its owner.
 */
static struct error *inspect(struct image *image, const struct target *target,
			     const struct errand_kit *kit, struct attachment *attachment)
{
	for (uint64_t deadline_ns = now_ns() + OWNER_WAIT_NS;; usleep(POLL_US)) {
		bool is_locked = !flock(target->memory, LOCK_EX | LOCK_NB) || errno != EWOULDBLOCK;
		bool is_late = now_ns() > deadline_ns;

		if (!is_locked && !is_late)
			continue;

		struct error *error =
			image_read(image, target) ?: check_library(image, kit, attachment);

		if (!error && !is_locked)
			return error_create("another tscprof is attaching to it");
		if (!error &&
		    image_symbol(image, image->objects.items, LIVENESS_BYSTANDER_SYMBOL).start)
			return error_create("it is one of tscprof's own tools");
		if (!error || is_late || !is_taken(attachment, kit))
			return error;
		error_destroy(error);
	}
}

void guest_unlock(const struct target *target)
{
	flock(target->memory, LOCK_UN);
}

struct error *guest_check(const struct target *target, const struct errand_kit *kit)
{
	AUTO_IMAGE struct image image = { 0 };
	struct attachment attachment = { 0 };

	return inspect(&image, target, kit, &attachment) ?: check_arrival(&image);
}

/* ---- Arriving and leaving ---- */

static struct error *request(struct image *image, const struct errand_kit *kit,
			     enum attach_errand errand, struct attachment *attachment)
{
	struct error *error = errand_run(image, kit, errand, attachment->turn);

	image_attachment(image, attachment);
	return error;
}

/* Each step makes the next one safe, and can be taken again after a kill. */
static struct error *leave(struct image *image, const struct errand_kit *kit,
			   struct attachment *attachment)
{
	return request(image, kit, ATTACH_STOP, attachment)
		       ?: code_change(image, CODE_RESTORE)
		       ?: safe_point_clear_library(image)
		       ?: request(image, kit, ATTACH_RELEASE, attachment);
}

static struct error *patch(const struct image *image)
{
	struct error *error = code_change(image, CODE_PATCH);

	if (!error)
		target_write(image->target,
			     image->attachment + offsetof(struct attachment, awaits_edits),
			     &(uint64_t){ false }, sizeof(uint64_t));
	return error;
}

struct error *guest_attach(const struct target *target, const struct errand_kit *kit,
			   bool may_start, bool *is_news)
{
	AUTO_IMAGE struct image image = { 0 };
	struct attachment attachment = { 0 };
	/* One that is not to be recorded may be another tscprof's, and is not waited for. */
	struct error *error =
		may_start ? inspect(&image, target, kit, &attachment) : image_read(&image, target);

	if (!may_start && !error)
		image_attachment(&image, &attachment);
	*is_news = is_ours(&attachment, kit) ? attachment.awaits_edits : may_start;
	if (!*is_news) {
		error_destroy(error);
		return NULL;
	}
	if (error || is_ours(&attachment, kit))
		return error ?: patch(&image);
	error = check_arrival(&image);
	if (!error && attachment.state > ATTACH_IDLE)
		error = leave(&image, kit, &attachment);
	return error ?: request(&image, kit, ATTACH_START, &attachment) ?: patch(&image);
}

struct error *guest_detach(const struct target *target, const struct errand_kit *kit)
{
	AUTO_IMAGE struct image image = { 0 };
	struct attachment attachment;
	AUTO_ERROR struct error *unreadable = image_read(&image, target);

	if (unreadable && thread_stat(target, target->pid, STAT_STATE) == 'Z')
		return error_create("its main thread has exited");
	if (unreadable && target->has_joined)
		return target_check_allowed(target) ?: TAKE(unreadable);
	if (unreadable || !image_attachment(&image, &attachment) || !is_ours(&attachment, kit))
		return NULL;
	return check_threads(&image, false) ?: leave(&image, kit, &attachment);
}
