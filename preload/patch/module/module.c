#include "base/memory.h"
#include "base/sys.h"
#include "patch/module/cells.h"
#include "patch/module/job.h"
#include "patch/module/vetting.h"

/* An entry, and perhaps a second jump in the padding nearby. */
#define EDITS_PER_TARGET 2

static long (*system_call)(long number, long a, long b, long c, long d, long e, long f);

/* libtscprof.so knows which calls the program's sandbox allows. */
long sys_call(long number, long a, long b, long c, long d, long e, long f)
{
	return system_call(number, a, b, c, d, e, f);
}

static void begin_request(const struct patch_request *request, struct object *object)
{
	system_call = request->system_call;
	page_bytes = request->page_bytes;
	object_parse(object, request->load_bias, request->segments, request->segment_count);
}

/* Returns a refusal that holds for all targets, or NULL. */
static const char *run_job(struct job *job)
{
	if (!ranges_init(&job->ranges, &job->object, job->request))
		return REFUSAL_NO_MEMORY;
	vet_targets(job);

	size_t count = job_count_open(job);

	if (!count)
		return NULL;
	if (!(job->edits = edits_create(count * EDITS_PER_TARGET)))
		return REFUSAL_NO_MEMORY;
	if (!islands_init(&job->islands, &job->object, count, cpu_reach_bytes))
		return REFUSAL_NO_ISLAND;

	const char *refusal = cpu_redirect(job);

	if (refusal || !job->edits->count)
		return refusal;
	/* Nothing leads to the islands until they can run. */
	return islands_seal(&job->islands) &&
			       (job->request->only_plans ||
				edits_apply(job->edits, &job->object, job->request->file))
		       ? NULL
		       : REFUSAL_FORBIDDEN;
}

static bool is_due_to_process(const char *refusal)
{
	static const char *const causes[] = {
		REFUSAL_NO_MEMORY, REFUSAL_NO_STUB, REFUSAL_FORBIDDEN,
		REFUSAL_CHANGED,   REFUSAL_RUNNING, REFUSAL_NO_ISLAND
	};

	for (size_t i = 0; refusal && i < sizeof(causes) / sizeof(*causes); i++)
		if (strcmp(refusal, causes[i]) == 0)
			return true;
	return false;
}

static void release(const struct patch_result *result)
{
	if (result->islands.start)
		sys(SYS_munmap, result->islands.start, result->islands.bytes);
	cells_release(result->cells);
	edits_destroy(result->edits);
}

static struct patch_result patch(const struct patch_request *request)
{
	struct job job = { .request = request };

	begin_request(request, &job.object);

	const char *refusal = run_job(&job);

	ranges_deinit(&job.ranges);
	for (struct patch_target *target = NULL; (target = job_next_open(&job, target));)
		target->refusal = refusal;
	for (size_t i = 0; i < request->target_count; i++)
		request->targets[i].is_refused_here =
			is_due_to_process(request->targets[i].refusal);

	struct patch_result result = {
		.edits = job.edits,
		.islands = { job.islands.start, job.islands.bytes },
		.cells = job.cells,
		.describes_functions = job.describes_functions,
	};

	if (job_count_open(&job))
		return result;
	release(&result);
	return (struct patch_result){ 0 };
}

static bool patch_again(const struct patch_request *request, const struct edits *edits)
{
	struct object object;

	begin_request(request, &object);
	return edits_are_applied(edits, &object) ||
	       (!request->may_be_running && edits_apply(edits, &object, request->file));
}

__attribute__((visibility("default"))) const struct patch_module PATCH_MODULE = {
	.patch = patch,
	.patch_again = patch_again,
	.release = release,
};
