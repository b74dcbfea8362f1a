#include "attach/session.h"
#include "attach/guest.h"
#include "attach/thread.h"
#include "shared/format/pause.h"
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#define MODULE_FILE "libtscprof-patch.so"
#define DECODER_SYMBOL "ZydisDecoderInit"

/* A family that keeps starting other programs would never be complete. */
#define ATTACH_PASSES 3
#define DETACH_PASSES 100
#define EXIT_NS (200 * NS_PER_MS)
#define EXIT_POLL_US 1000
#define WATCH_NS (20 * NS_PER_MS)
/* Well within the time for which another tscprof waits for a lock. */
#define UNLOCK_NS (500 * NS_PER_MS)

static struct error *about(const char *verb, pid_t pid, struct error *cause)
{
	struct error *error =
		cause ? error_create("cannot %s %d: %s", verb, pid, cause->message) : NULL;

	error_destroy(cause);
	return error;
}

/* An exit or an exec takes a moment, in which nothing works any more. It may be waiting for us. */
static bool is_going(const struct target *target)
{
	for (uint64_t deadline_ns = now_ns() + EXIT_NS; now_ns() < deadline_ns;
	     usleep(EXIT_POLL_US)) {
		threads_release_latecomers();
		if (target_is_gone(target))
			return true;
	}
	return false;
}

/* Whatever went wrong in a process that has ended since then is of no interest. */
static bool warn_of(const struct session *session, const struct target *target, struct error *error)
{
	bool matters = error && !is_going(target);

	if (matters)
		session->warn(error->message);
	error_destroy(error);
	return matters;
}

static bool is_known(const struct session *session, pid_t pid)
{
	ARRAY_EACH(target, &session->targets)
		if (target->pid == pid && !target_is_gone(target))
			return true;
	return false;
}

static bool has_named_process(const struct session *session)
{
	for (size_t i = 0; i < session->named_count; i++)
		if (!target_is_gone(&session->targets.items[i]))
			return true;
	return false;
}

/* Of the workers that pgrep has listed, one may well end before its turn. The others then do. */
static struct error *excuse_if_gone(const struct session *session, const struct target *target,
				    struct error *cause)
{
	struct error *error = about("attach to", target->pid, cause);

	if (!error || session->named_count == 1 || !is_going(target) || !has_named_process(session))
		return error;
	session->warn(error->message);
	error_destroy(error);
	return NULL;
}

/* ---- Getting ready ---- */

static struct error *add_named(struct session *session, pid_t pid)
{
	struct target *target = ARRAY_ADD(&session->targets, (struct target){ 0 });

	return target_open(target, pid) ?: target_await_start(target);
}

struct error *session_check(struct session *session, const pid_array *pids)
{
	struct stat namespace = { 0 };

	stat("/proc/self/ns/pid", &namespace);
	session->kit.owner = (struct attach_owner){ getpid(), pid_stat(getpid(), STAT_START_TIME),
						    namespace.st_ino };
	session->kit.library_path = session->library_path;

	AUTO_ARRAY ARRAY(struct error *) failures = { 0 };
	struct error *error = NULL;

	ARRAY_EACH(pid, pids)
		if (!is_known(session, *pid))
			ARRAY_ADD(&failures, add_named(session, *pid));
	session->named_count = session->targets.count;
	for (size_t i = 0; i < failures.count; i++) {
		const struct target *target = &session->targets.items[i];

		if (error)
			error_destroy(failures.items[i]);
		else
			error = excuse_if_gone(session, target,
					       failures.items[i]
						       ?: guest_check(target, &session->kit));
	}
	return error;
}

/* What is missing becomes /dev/null, and the report then says why nothing was patched. */
static int open_for_guests(const char *path)
{
	int descriptor = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;

	return descriptor >= 0 ? descriptor : open("/dev/null", O_RDONLY | O_CLOEXEC);
}

static void open_patcher(struct session *session)
{
	const char *library = session->library_path;
	AUTO_FREE char *path =
		memory_format("%.*s/" MODULE_FILE, (int)(strrchr(library, '/') - library), library);
	void *module = dlopen(path, RTLD_LAZY);
	Dl_info decoder = { 0 };

	if (module)
		dladdr(dlsym(module, DECODER_SYMBOL), &decoder);
	session->kit.files[ATTACH_MODULE] = open_for_guests(path);
	session->kit.files[ATTACH_DECODER] = open_for_guests(decoder.dli_fname);
}

static struct error *begin_run(struct session *session)
{
	AUTO_FREE char *path = memory_format(ATTACH_PATH_PREFIX "%s", session->library_path);
	void *library = dlopen(path, RTLD_NOW);
	int *files = session->kit.files;

	if (!library)
		return error_create("%s", dlerror());
	session->host = dlsym(library, ATTACHMENT_SYMBOL);
	if (!session->host || session->host->version != ATTACHMENT_VERSION ||
	    session->host->state != ATTACH_IDLE)
		return error_create(
			"%s is from another version, or is preloaded into tscprof itself",
			session->library_path);
	if (!session->host->begin_run(environ, session->file_bytes, &session->run))
		return error_create("there is no trace, so nothing was attached to");
	session->has_begun = true;
	session->trace_id = file_id_of_own_mapping(session->run.header);
	files[ATTACH_LIBRARY] = open_for_guests(session->library_path);
	files[ATTACH_TRACE] = open(session->run.working_path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
	if (files[ATTACH_TRACE] < 0)
		return error_from_errno(errno, "cannot open %s", session->run.working_path);
	open_patcher(session);
	return NULL;
}

/* ---- Attaching ---- */

static bool is_own_launcher(pid_t pid)
{
	return pid == getpid() || pid == getppid();
}

/* Returns whether the child needed anything. Its pid may have passed to a stranger just now. */
static bool take_child(struct session *session, pid_t parent, pid_t pid)
{
	struct target child;
	struct error *error = target_open(&child, pid);
	bool is_child = thread_stat(&child, pid, STAT_PARENT) == (uint64_t)parent;
	bool is_news = false;

	if (is_child && !error)
		error = guest_attach(&child, &session->kit, session->takes_children, &is_news);
	if (error)
		guest_unlock(&child);
	if (is_child && session->takes_children)
		warn_of(session, &child, about("attach to the child", pid, error));
	else
		error_destroy(error);
	if (is_child)
		ARRAY_ADD(&session->targets, child);
	else
		target_close(&child);
	return is_news;
}

static void list_children(const struct target *parent, pid_array *children)
{
	AUTO_ARRAY pid_array tids = { 0 };

	target_threads(parent, &tids);
	ARRAY_EACH(tid, &tids)
		thread_children(parent, *tid, children);
}

/* Parents come first, so that whatever they fork from then on is recorded from its birth. */
static bool take_children(struct session *session)
{
	bool has_news = false;

	for (size_t i = 0; i < session->targets.count; i++) {
		AUTO_ARRAY pid_array children = { 0 };

		list_children(&session->targets.items[i], &children);
		ARRAY_EACH(pid, &children)
			if (!is_known(session, *pid) && !is_own_launcher(*pid))
				has_news |=
					take_child(session, session->targets.items[i].pid, *pid);
	}
	return has_news;
}

/* Workers come and go, so the first processes are the likeliest to outlive the recording. */
static void name_file_holders(const struct session *session)
{
	size_t count = 0;

	ARRAY_EACH(target, &session->targets)
		if (count < TRACE_FILE_HOLDERS && !target_is_gone(target))
			session->run.header->file_holders[count++] = target->pid;
}

struct error *session_attach(struct session *session)
{
	struct error *error = begin_run(session);

	ARRAY_EACH(target, &session->targets)
		if (!error && (!target_is_gone(target) || !has_named_process(session)))
			error = excuse_if_gone(
				session, target,
				guest_attach(target, &session->kit, true, &(bool){ 0 }));
	for (int pass = 0; !error && pass < ATTACH_PASSES && take_children(session); pass++)
		continue;
	if (!error)
		name_file_holders(session);
	ARRAY_EACH(target, &session->targets)
		target->has_joined = target_maps_file(target, session->trace_id);
	return error;
}

/* ---- Recording ---- */

size_t session_process_count(const struct session *session)
{
	size_t count = 0;

	ARRAY_EACH(target, &session->targets)
		count += target->has_joined;
	return count;
}

void session_set_paused(struct session *session, bool is_paused)
{
	pause_set(session->run.header, is_paused, now_ns());
}

static void unlock_new_programs(const struct session *session)
{
	ARRAY_EACH(target, &session->targets)
		if (target_is_gone(target))
			guest_unlock(target);
}

void session_wait(const struct session *session, uint64_t deadline_ns, const int stops[2])
{
	struct pollfd watched[] = { { stops[0], POLLIN, 0 }, { stops[1], POLLIN, 0 } };
	uint64_t unlock_ns = 0;

	for (uint64_t now; (now = now_ns()) < deadline_ns && has_named_process(session);) {
		uint64_t ns = deadline_ns - now < WATCH_NS ? deadline_ns - now : WATCH_NS;

		threads_release_latecomers();
		if (now >= unlock_ns) {
			unlock_new_programs(session);
			unlock_ns = now + UNLOCK_NS;
		}
		if (ppoll(watched, COUNT_OF(watched), &(struct timespec){ .tv_nsec = (long)ns },
			  NULL) > 0)
			return;
	}
}

/* ---- Detaching ---- */

/*
 * A fork may have left its family and its pid namespace, and the trace is not to be believed. So
 * every process that is younger than tscprof is asked whether it maps the trace.
 */
static void find_forks(struct session *session)
{
	AUTO_ARRAY pid_array pids = { 0 };

	pids_list(AT_FDCWD, "/proc", &pids);
	ARRAY_EACH(pid, &pids) {
		struct target fork;

		if (is_own_launcher(*pid) ||
		    pid_stat(*pid, STAT_START_TIME) < session->kit.owner.start_time ||
		    is_known(session, *pid))
			continue;

		AUTO_ERROR struct error *error = target_open(&fork, *pid);

		fork.has_joined = !error && target_maps_file(&fork, session->trace_id);
		if (fork.has_joined)
			ARRAY_ADD(&session->targets, fork);
		else
			target_close(&fork);
	}
}

bool session_detach(struct session *session)
{
	bool is_free = true;
	size_t next = 0;

	if (!session->has_begun)
		return true;
	session_set_paused(session, true);
	/* Until a process has let go of the trace, its children are born with it. */
	for (int pass = 0; pass < DETACH_PASSES && next < session->targets.count; pass++) {
		for (; next < session->targets.count; next++) {
			const struct target *target = &session->targets.items[next];

			is_free &= !warn_of(session, target,
					    about("finish detaching from", target->pid,
						  guest_detach(target, &session->kit)));
		}
		find_forks(session);
	}
	threads_release_latecomers();
	session->host->end_run();
	/* Processes that are exiting, or were forked with the descriptor, share this very lock. */
	if (is_free && session->kit.files[ATTACH_TRACE] >= 0)
		flock(session->kit.files[ATTACH_TRACE], LOCK_UN);
	return is_free && next == session->targets.count;
}
