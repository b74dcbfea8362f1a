/*
 * A child in a session of its own, the keeper, does all that touches the other processes. However
 * the launcher ends, the keeper sees its socket close, and detaches in good order.
 */
#include "tscprof/attach.h"

#ifndef __x86_64__

struct error *attach_run(const struct launch_options *options, int *exit_status)
{
	(void)options;
	(void)exit_status;
	return error_create("-p works only on x86-64; start the program with tscprof instead");
}

#else

#include "attach/session.h"
#include "base/now.h"
#include "base/words.h"
#include "options/request.h"
#include "trace/working_file.h"
#include "tscprof/commands.h"
#include "tscprof/companions.h"
#include "tscprof/environment.h"
#include "tscprof/report.h"
#include "tscprof/resolve.h"
#include "tscprof/sampling.h"
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

/* The file is sparse until it is used, and is cut to size in the end. */
#define FILE_BYTES (1ULL << 30)
#define FILE_BYTES_FOR_ALL_CALLS (256ULL << 30)

/* Under another name, it survives `pkill -9 tscprof` for long enough to detach. */
#define KEEPER_NAME "tsc-keeper"

struct attach {
	const struct launch_options *options;
	struct launch_settings settings;
	char *library;
	int socket;
	int signals; /* those that end the recording */
};

static void attach_deinit(struct attach *attach)
{
	launch_settings_deinit(&attach->settings);
	free(attach->library);
	cleanup_descriptor(&attach->socket);
	cleanup_descriptor(&attach->signals);
}

/* ---- The keeper ---- */

static void warn(const char *message)
{
	launcher_say("%s", message);
}

static void announce(const struct attach *attach, const struct session *session)
{
	double duration_ns = attach->options->duration_ns;
	AUTO_FREE char *until = duration_ns
					? memory_format("for %s", words_duration(duration_ns).text)
					: memory_copy_string("until Ctrl-C");

	launcher_say("attached to %s; recording %s%s",
		     words_count(session_process_count(session), "process").text, until,
		     attach->settings.values.paused ? ", once it is resumed" : "");
}

static void record(const struct attach *attach, struct session *session, struct sampling *sampling)
{
	const struct launch_options *options = attach->options;

	if (options->annotate_rate_hz || sampling_is_wanted(&attach->settings.values))
		sampling_join(sampling, options->pids.items, options->pids.count, session->run.path,
			      options->annotate_rate_hz);
	session_set_paused(session, attach->settings.values.paused);

	uint64_t deadline_ns =
		options->duration_ns ? now_ns() + (uint64_t)options->duration_ns : UINT64_MAX;

	announce(attach, session);
	session_wait(session, deadline_ns, (int[]){ attach->socket, attach->signals });
	session_set_paused(session, true);
	sampler_stop(&sampling->sampler);
}

/* Every process takes three descriptors. */
static void raise_descriptor_limit(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

/* It tells the launcher the trace's path, and exits, since its own mapping holds the trace too. */
static _Noreturn void keep(const struct attach *attach)
{
	const struct launch_options *options = attach->options;
	struct session session = {
		.library_path = attach->library,
		.takes_children = !options->no_children,
		.file_bytes = attach->settings.values.keep == KEEP_ALL ? FILE_BYTES_FOR_ALL_CALLS
								       : FILE_BYTES,
		.warn = warn,
	};
	pid_array pids = { options->pids.items, options->pids.count, 0 };
	struct sampling sampling = { 0 };
	sigset_t all;

	setsid();
	prctl(PR_SET_NAME, KEEPER_NAME);
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	raise_descriptor_limit();

	struct error *error = session_check(&session, &pids);

	/* The checks may have taken a while, and nobody may want the recording any more. */
	if (!error && poll(&(struct pollfd){ attach->socket, POLLIN, 0 }, 1, 0) > 0)
		error = error_create("interrupted before anything was attached to");

	char *names = error ? NULL
			    : resolve_names((struct file_owners){ NULL, pids.items, pids.count },
					    &attach->settings.values, request.may_fetch);

	error = error ?: session_attach(&session);
	resolve_remove(&names);
	if (error)
		warn(error->message);
	else
		record(attach, &session, &sampling);
	if (!session_detach(&session))
		warn("recording has ended all the same; a later attach, if one is possible, undoes what is left");
	if (error && session.has_begun) {
		unlink(session.run.working_path);
		unlink(session.run.path);
	}
	if (error)
		_exit(EXIT_TROUBLE);
	if ((options->annotate_rate_hz || sampling.sampler.harvest.samples[0].count) &&
	    (error = harvest_store(&sampling.sampler.harvest, session.run.path)))
		warn(error->message);
	send(attach->socket, session.run.path, strlen(session.run.path), MSG_NOSIGNAL);
	_exit(EXIT_SUCCESS);
}

/* ---- The launcher ---- */

static struct error *start_keeper(struct attach *attach, pid_t *keeper)
{
	struct sigaction hangup;
	sigset_t endings;
	int ends[2];

	sigemptyset(&endings);
	sigaddset(&endings, SIGINT);
	sigaddset(&endings, SIGTERM);
	/* A blocked signal would come even under nohup. */
	if (sigaction(SIGHUP, NULL, &hangup) || hangup.sa_handler != SIG_IGN)
		sigaddset(&endings, SIGHUP);
	sigprocmask(SIG_BLOCK, &endings, NULL);
	/* While SIGCHLD is ignored, the kernel tells a tracer of no stop. */
	signal(SIGCHLD, SIG_DFL);
	sampling_fill_closed_streams();
	if ((attach->signals = signalfd(-1, &endings, SFD_CLOEXEC | SFD_NONBLOCK)) < 0 ||
	    socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) || (*keeper = fork()) < 0)
		return error_from_errno(errno, "cannot attach");
	attach->socket = ends[*keeper == 0];
	close(ends[*keeper != 0]);
	if (!*keeper)
		keep(attach);
	return NULL;
}

/* Returns the keeper's wait status. A second signal is free to kill the launcher. */
static int await_keeper(const struct attach *attach, pid_t keeper, char trace[PATH_MAX])
{
	struct pollfd watched[] = { { attach->socket, POLLIN, 0 }, { attach->signals, POLLIN, 0 } };
	struct signalfd_siginfo signal;
	sigset_t none;
	int status = 0;

	while (poll(watched, COUNT_OF(watched), -1) < 0 && errno == EINTR)
		continue;
	while (read(attach->signals, &signal, sizeof(signal)) > 0)
		continue;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	shutdown(attach->socket, SHUT_WR);
	recv(attach->socket, trace, PATH_MAX - 1, 0);
	waitpid(keeper, &status, 0);
	return status;
}

struct error *attach_run(const struct launch_options *options, int *exit_status)
{
	CLEANUP(attach_deinit) struct attach attach = { options, .socket = -1, .signals = -1 };
	char path[PATH_MAX] = "";
	pid_t keeper = 0;
	struct error *error = environment_settle(options, &attach.settings)
				      ?: companion_find(COMPANION_LIBRARY, &attach.library)
				      ?: report_check_flags(options)
				      ?: start_keeper(&attach, &keeper);

	if (error)
		return error;

	int status = await_keeper(&attach, keeper, path);

	if (WIFSIGNALED(status))
		return error_create(
			"the process that held the attachment ended early: %s; the next attach undoes what is left",
			strsignal(WTERMSIG(status)));
	if ((*exit_status = WEXITSTATUS(status)))
		return NULL;
	signal(SIGPIPE, SIG_IGN);
	working_file_deliver(path);
	if (access(path, F_OK))
		return error_from_errno(errno, "the recording is lost: %s", path);
	return options->no_report ? NULL : report_print(options, &(char *){ path }, 1);
}

#endif
