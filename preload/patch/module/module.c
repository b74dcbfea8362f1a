#include "base/memory.h"
#include "base/sys.h"
#include "patch/module/job.h"
#include "patch/module/vetting.h"

/* An entry, and perhaps a second jump in the padding nearby. */
#define EDITS_PER_TARGET 2

static const struct patch_request *current_request;

/* libtscprof.so knows which calls the program's sandbox allows. */
long sys_call(long number, long a, long b, long c, long d, long e, long f)
{
	return current_request->system_call(number, a, b, c, d, e, f);
}

static void begin_request(const struct patch_request *request, struct object *object)
{
	current_request = request;
	page_bytes = request->page_bytes;
	object_parse(object, request->load_bias, request->segments, request->segment_count);
}

static size_t count_open(const struct job *job)
{
	size_t count = 0;

	for (struct patch_target *target = NULL; (target = job_next_open(job, target));)
		count++;
	return count;
}

/* Returns a refusal that holds for all targets, or NULL. */
static const char *run_job(struct job *job)
{
	if (!ranges_init(&job->ranges, &job->object, job->request))
		return REFUSAL_NO_MEMORY;
	vet_targets(job);

	size_t count = count_open(job);

	if (!count)
		return NULL;
	if (!(job->edits = edits_create(count * EDITS_PER_TARGET)))
		return REFUSAL_NO_MEMORY;
	if (!islands_init(&job->islands, &job->object, count, cpu_reach_bytes))
		return "no memory is free within reach of its code";

	const char *refusal = cpu_redirect(job);

	if (refusal || !job->edits->count)
		return refusal;
	/* Nothing leads to the islands until they can run. */
	return islands_seal(&job->islands) &&
			       edits_apply(job->edits, &job->object, job->request->file)
		       ? NULL
		       : REFUSAL_FORBIDDEN;
}

static struct patch_result patch(const struct patch_request *request)
{
	struct job job = { .request = request };

	begin_request(request, &job.object);

	const char *refusal = run_job(&job);

	ranges_deinit(&job.ranges);
	for (struct patch_target *target = NULL; (target = job_next_open(&job, target));) {
		target->refusal = refusal;
		target->is_refused_here = refusal;
	}
	if (count_open(&job))
		return (struct patch_result){ job.edits, job.describes_functions };
	islands_deinit(&job.islands);
	edits_destroy(job.edits);
	return (struct patch_result){ 0 };
}

static bool patch_again(const struct patch_request *request, const struct edits *edits)
{
	struct object object;

	begin_request(request, &object);
	return edits_are_applied(edits) ||
	       (!request->may_be_running && edits_apply(edits, &object, request->file));
}

__attribute__((visibility("default"))) const struct patch_module PATCH_MODULE = {
	.patch = patch,
	.patch_again = patch_again,
};
