#include "tscprof/sampling.h"
#include "profile/selection.h"
#include "trace/working_file.h"
#include "tscprof/commands.h"
#include <fcntl.h>

/* A trace appears within moments or never, and looking for it tries many names. */
#define EAGER_POLLS 100

static void look_for_trace(struct sampling *sampling)
{
	unsigned polls = sampling->polls_without_trace++;
	struct trace_header header;

	if (polls > EAGER_POLLS && polls % EAGER_POLLS)
		return;

	AUTO_FREE char *path = child_trace_find_in_place(&sampling->ran);

	if (!path)
		return;

	AUTO_ERROR struct error *error = working_file_open(path, &sampling->trace, &header);

	sampling->has_trace = !error;
	if (error)
		trace_file_close(&sampling->trace);
}

static bool is_paused(void *context)
{
	struct sampling *sampling = context;
	uint32_t paused = false;

	if (!sampling->has_trace)
		look_for_trace(sampling);
	return sampling->has_trace &&
	       trace_file_read(&sampling->trace, offsetof(struct trace_header, paused), &paused,
			       sizeof(paused)) &&
	       paused;
}

/*
 * The launcher later replaces descriptors 0 and 1 with /dev/null. If they are closed now, a perf
 * event would get one of those numbers and be lost.
 */
void sampling_fill_closed_streams(void)
{
	int null;

	do
		null = open("/dev/null", O_RDWR);
	while (null >= 0 && null <= STDERR_FILENO);
	cleanup_descriptor(&null);
}

bool sampling_is_wanted(const struct settings *settings)
{
	CLEANUP(selection_deinit) struct selection selection = { 0 };

	selection_add(&selection, settings->symbols);
	for (size_t i = 0; i < selection.list.count; i++)
		if (selection.list.patterns[i].is_glob && !selection.list.patterns[i].excludes)
			return true;
	return settings->all || !selection.list.selects;
}

bool sampling_is_allowed(void)
{
	struct plan plan = plan_light();

	return plan_gets_counters(&plan);
}

void sampling_start(struct sampling *sampling, const struct child_run *ran, unsigned rate_hz)
{
	struct sampler *sampler = &sampling->sampler;
	struct plan plans[SAMPLER_MAX_PLANS];

	sampling_fill_closed_streams();
	sampling->ran = *ran;
	sampling->ran.end_ns = UINT64_MAX;
	sampler->is_paused = is_paused;
	sampler->context = sampling;
	if (!rate_hz) {
		sampler_start_light(sampler, &sampling->ran.pid, 1, 0);
		return;
	}
	sampler_start(sampler, ran->pid, plans, plans_list(cpu_model_here(), rate_hz, plans));
	if (!sampler->harvest.sampling.error)
		return;

	AUTO_FREE char *cause = sampler_explain_failure(&sampler->harvest.sampling);

	launcher_say("calls are timed, but instructions are not sampled: %s", cause);
}

void sampling_join(struct sampling *sampling, const pid_t *pids, size_t count, const char *trace,
		   unsigned rate_hz)
{
	struct trace_header header;
	AUTO_ERROR struct error *error = working_file_open(trace, &sampling->trace, &header);

	if (!(sampling->has_trace = !error))
		return;
	sampling->sampler.is_paused = is_paused;
	sampling->sampler.context = sampling;
	sampler_start_light(&sampling->sampler, pids, count, rate_hz);
}

void sampling_deinit(struct sampling *sampling)
{
	harvest_deinit(&sampling->sampler.harvest);
	if (sampling->has_trace)
		trace_file_close(&sampling->trace);
}
