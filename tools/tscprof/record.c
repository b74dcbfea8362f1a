/* `tscprof [FLAG...] PROGRAM`: check everything, run the program, then report. */
#include "base/now.h"
#include "options/request.h"
#include "symbols/program_check.h"
#include "trace/working_file.h"
#include "tscprof/attach.h"
#include "tscprof/child.h"
#include "tscprof/child_trace.h"
#include "tscprof/commands.h"
#include "tscprof/companions.h"
#include "tscprof/environment.h"
#include "tscprof/gather.h"
#include "tscprof/launch_options.h"
#include "tscprof/list.h"
#include "tscprof/program.h"
#include "tscprof/report.h"
#include "tscprof/resolve.h"
#include "tscprof/sampling.h"

struct launch {
	struct launch_options options;
	struct launch_settings settings;
	char *program;
	char *preload_list; /* NULL if the program can only be sampled */
	char *names_directory;
	uint32_t run_flags; /* why that is */
	struct sampling sampling;
};

static void launch_deinit(struct launch *launch)
{
	launch_options_deinit(&launch->options);
	launch_settings_deinit(&launch->settings);
	sampling_deinit(&launch->sampling);
	resolve_remove(&launch->names_directory);
	free(launch->program);
	free(launch->preload_list);
}

/* Samples are better than a refusal, unless the run would start paused with no trace to resume. */
static struct error *check_program(struct launch *launch, const char *library)
{
	if (launch->options.is_native) {
		launch->run_flags = RUN_NATIVE;
		launch->options.annotate_rate_hz =
			launch->options.annotate_rate_hz ?: SAMPLER_DEFAULT_RATE_HZ;
		return launch->settings.values.paused ? error_create("--native cannot start paused")
						      : NULL;
	}

	AUTO_ERROR struct error *obstacle =
		program_check(launch->program, library, &launch->run_flags);

	if (launch->run_flags && !launch->settings.values.paused && sampling_is_allowed())
		return NULL;
	return TAKE(obstacle);
}

static struct error *prepare(struct launch *launch, int *exit_status)
{
	struct error *error = environment_settle(&launch->options, &launch->settings);

	if (error)
		return error;

	const char *name = launch->options.command[0];
	int failure = program_find(name, &launch->program);
	AUTO_FREE char *library = NULL;

	if (failure)
		return program_failure(name, failure, exit_status);
	if ((error = companion_find(COMPANION_LIBRARY, &library)) ||
	    (error = check_program(launch, library)) ||
	    (error = report_check_flags(&launch->options)))
		return error;
	return launch->run_flags ? NULL : companion_preload_list(library, &launch->preload_list);
}

static void tell_of(struct error *error)
{
	if (error)
		launcher_say("%s", error->message);
	error_destroy(error);
}

/* For --duration. The launcher still stands in for the program, so the report waits for its end. */
static void end_recording(void *context)
{
	struct child_run ran = *(const struct child_run *)context;
	AUTO_STRINGS string_array traces = { 0 };

	ran.end_ns = UINT64_MAX;
	child_trace_find_ranks(&ran, &traces);
	ARRAY_ADD(&traces, child_trace_find_in_place(&ran));
	if (!*traces.items) {
		launcher_say(
			"--duration has passed, but there is no trace whose recording could end");
		return;
	}
	ARRAY_EACH(trace, &traces)
		tell_of(*trace ? pause_trace(*trace, true) : NULL);
	launcher_say("recording has ended, and the program runs on; tscreport can read %s now",
		     *traces.items);
}

static struct error *run_program(struct launch *launch, struct child_run *ran, int *exit_status)
{
	struct child child = { .context = ran };
	struct error *error = child_start_held(launch->program, launch->options.command,
					       launch->preload_list, &child);

	if (error)
		return error;
	ran->pid = child.pid;
	ran->output = launch->settings.values.output;
	ran->rank = rank_detect(environ);
	ran->start_ns = now_ns();
	ran->start_realtime_ns = clock_ns(CLOCK_REALTIME);
	if (launch->options.annotate_rate_hz || launch->run_flags ||
	    sampling_is_wanted(&launch->settings.values))
		sampling_start(&launch->sampling, ran, launch->options.annotate_rate_hz);

	int failure = child_release(&child);

	if (launch->options.duration_ns) {
		child.alarm = end_recording;
		child.alarm_ns = now_ns() + (uint64_t)launch->options.duration_ns;
	}
	ran->wait_status = child_wait(&child, &ran->cpu_ns);
	ran->end_ns = now_ns();
	sampler_stop(&launch->sampling.sampler);
	return failure ? program_failure(launch->program, failure, exit_status) : NULL;
}

/* Whoever profiles mpirun is asking about its ranks. */
static void report_on(const struct launch *launch, const struct child_run *ran, const char *own)
{
	AUTO_STRINGS string_array traces = { 0 };

	child_trace_find_ranks(ran, &traces);
	if (!traces.count)
		ARRAY_ADD(&traces, memory_copy_string(own));
	tell_of(report_print(&launch->options, traces.items, traces.count));
}

/* The program has run, so nothing that goes wrong here may replace its exit status. */
static void conclude(const struct launch *launch, const struct child_run *ran)
{
	AUTO_FREE char *trace = NULL;
	const struct harvest *harvest = &launch->sampling.sampler.harvest;

	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	tell_of(launch->run_flags ? child_trace_create(ran, launch->options.command,
						       launch->run_flags, &trace)
				  : child_trace_find(ran, &trace));
	if (!trace)
		return;
	tell_of(child_trace_store_ending(ran, trace));
	if (launch->options.annotate_rate_hz || launch->run_flags || harvest->samples[0].count)
		tell_of(harvest_store(harvest, trace));
	tell_of(gather_annexes(trace));
	working_file_deliver(trace);
	if (ran->rank.rank >= 0 || launch->options.no_report)
		return;
	child_trace_await_newcomers(trace);
	report_on(launch, ran, trace);
}

struct error *record_run(char **argv, int *exit_status)
{
	CLEANUP(launch_deinit) struct launch launch = { 0 };
	struct child_run ran = { 0 };
	struct error *error = launch_options_parse(argv, &launch.options);

	if (error)
		return error;
	if (launch.options.wants_help) {
		launcher_print_help();
		return NULL;
	}
	if (launch.options.wants_version) {
		puts("tscprof " TSCPROF_VERSION);
		return NULL;
	}
	if (launch.options.pids.count && launch.options.only_lists)
		return error_create("--list takes a program, not -p; name /proc/PID/exe instead");
	if (launch.options.pids.count)
		return attach_run(&launch.options, exit_status);
	if ((error = prepare(&launch, exit_status)))
		return error;
	if (launch.options.only_lists)
		return list_selection(launch.program, &launch.settings.values);
	if (!launch.run_flags)
		launch.names_directory =
			resolve_names((struct file_owners){ .program = launch.program },
				      &launch.settings.values, request.may_fetch);
	if ((error = run_program(&launch, &ran, exit_status)))
		return error;
	resolve_remove(&launch.names_directory);
	conclude(&launch, &ran);
	*exit_status = child_imitate_ending(ran.wait_status);
	return NULL;
}
