#include "load/kept_calls.h"
#include "tally/translation.h"
#include "trace/replay.h"
#include <math.h>

struct visit {
	const struct call_visitor *visitor;
	struct call_span *span;
	struct translation translation;
	const struct catalog *catalog;
	const struct thread *thread;
	uint32_t unselected_site; /* the last that was passed over, which usually comes again */
	bool stop;
};

static void begin_stretch(void *context, const struct catalog *catalog,
			  const struct trace_thread *thread)
{
	struct visit *visit = context;

	visit->catalog = catalog;
	visit->thread = translation_thread(&visit->translation, catalog, thread);
	visit->unselected_site = 0;
	if (visit->visitor->begin)
		visit->visitor->begin(visit->visitor->context);
}

static void widen(struct call_span *span, const struct call *call)
{
	double end_ns = isnan(call->wall_ns) ? call->start_ns : call->start_ns + call->wall_ns;

	span->calls++;
	if (isnan(span->first_ns) || call->start_ns < span->first_ns)
		span->first_ns = call->start_ns;
	if (isnan(span->last_ns) || end_ns > span->last_ns)
		span->last_ns = end_ns;
}

static __attribute__((noinline)) void
visit_if_selected(struct visit *visit, const struct fold *fold, const struct fold_call *folded)
{
	struct translation *translation = &visit->translation;
	double counts[REGISTRY_MAX_EVENTS];
	const struct site *site = translation_site(translation, visit->catalog, folded->site);

	if (!site->definition->is_selected && !visit->visitor->wants_all) {
		visit->unselected_site = folded->site;
		return;
	}

	struct call call;
	uint64_t parent_ticks = fold_parent_start_ticks(fold);
	const struct trace_site *parent =
		site->jumped_from ? catalog_site(visit->catalog, fold_parent_site(fold)) : NULL;

	translation_call(translation, visit->catalog, folded, counts, &call);
	if (parent)
		call.site = translation_site_inside(translation, visit->catalog, site,
						    parent->definition);
	call.thread = visit->thread;
	call.parent_start_ns = parent_ticks ? run_time_ns(translation->run, parent_ticks) : NAN;
	widen(visit->span, &call);
	if (visit->visitor->call)
		visit->stop = !visit->visitor->call(visit->visitor->context, &call);
}

static void visit_call(void *context, const struct fold *fold, const struct fold_call *folded)
{
	struct visit *visit = context;

	if (folded->site != visit->unselected_site)
		visit_if_selected(visit, fold, folded);
}

static struct error *visit_run(struct profile *profile, struct run *run, struct visit *visit,
			       struct progress *progress)
{
	AUTO_TRACE struct trace trace;
	struct error *error = trace_open(run->path, &trace);
	struct replay_visitor visitor = { begin_stretch, visit_call, visit, &visit->stop,
					  progress };

	if (error)
		return error;
	if (trace.header.run_id != run->run_id)
		return error_create("%s: another run replaced it while it was being read",
				    run->path);
	translation_init(&visit->translation, &profile->registry, &trace, run,
			 profile->options.is_raw);
	replay_calls(&trace, &visitor);
	translation_deinit(&visit->translation);
	if (trace_all_damage(&trace).count && !run->damage.count && !run->missing_bytes &&
	    !trace.is_live)
		profile_warn(profile, "%s is damaged: some of its kept calls cannot be read",
			     run->path);
	return NULL;
}

struct error *profile_visit_calls(struct profile *profile, const struct call_visitor *visitor,
				  struct call_span *span)
{
	struct visit visit = { .visitor = visitor, .span = span };
	AUTO_PROGRESS struct progress progress = { 0 };
	struct error *error = NULL;

	if (visitor->shows_progress)
		progress = progress_begin("reading calls", 0);
	ARRAY_EACH(run, &profile->runs)
		progress.total += run->file_bytes;
	*span = (struct call_span){ 0, NAN, NAN };
	for (size_t i = 0; i < profile->runs.count && !error && !visit.stop; i++)
		error = visit_run(profile, &profile->runs.items[i], &visit, &progress);
	return error;
}
