#include "record/probe.h"
#include "base/critical.h"
#include "entry/hooks.h"
#include "patch/patches.h"
#include "record/site_index.h"
#include "run/run.h"
#include "shared/format/value_type.h"

const uint32_t *paused_flag;

void probe_init(void)
{
	paused_flag = &run.header->paused;
	reading_count = run.header->reading_count;
	functions_init(arch_probe_init((struct arch_probe_mode){
		.fenced = clock_way == CLOCK_WAY_FENCED,
		.sampled = run.header->sample_period > 1,
		.general = clock_way > CLOCK_WAY_UNFENCED || reading_count,
	}));
}

void probe_stop(void)
{
	static const uint32_t for_good = true;

	paused_flag = &for_good;
	clock_way = CLOCK_WAY_NONE;
	arch_probe_init((struct arch_probe_mode){ .general = true });
}

struct site *probe_site(const struct function *function, uintptr_t return_address)
{
	struct site *site = site_index_find(function - functions, return_address);

	if (site)
		return site;
	if (function->role == ROLE_CALIBRATION)
		return site_add(function, return_address);
	if (critical_is_active() || sites_are_full() ||
	    patches_keep_return_address(function->callee, return_address))
		return NULL;

	struct detour detour = detour_begin();

	site = site_add(function, return_address);
	detour_end(detour);
	return site;
}

unsigned probe_choose_twin(struct site *site)
{
	if (site->first_calls_left > 0) {
		site->first_calls_left--;
		return TWIN_FIRST_CALLS;
	}
	return recorder_draws_timed(current_recorder) ? 0 : TWIN_SKIPPED;
}

static struct probe_route straight_to(uintptr_t destination)
{
	return (struct probe_route){ destination, false };
}

static void append_value(const struct callee *callee, uint64_t word)
{
	recorder_append(event_note(NOTE_VALUE, value_of_word(callee->value_source, word)));
}

/* Returns the site at which the entry was recorded, or NULL. */
static inline const struct site *record_entry(const struct function *function,
					      const struct probe_frame *frame)
{
	struct callee *callee = function->callee;
	struct site *site = probe_site(function, arch_return_address(frame));

	if (site && site->route == ROUTE_UNRECORDED)
		return NULL;
	if (site && site->route == ROUTE_STUB && run.header->sample_period > 1)
		site += probe_choose_twin(site);
	if (site && callee->value_source != VALUE_SOURCE_NONE && !site->leaves_in_c) {
		append_value(callee,
			     arch_argument(frame, callee->value_source & VALUE_SOURCE_MASK));
		recorder_settle();
	}
	if (site && probe_record_entry(event_tag(arch_stack_pointer(frame), 0, 0) | site->tag,
				       site->is_skipped))
		return site;
	callee_count_unlogged(callee);
	return NULL;
}

static struct probe_route route_from(const struct site *site)
{
	if (site->route != ROUTE_STUB)
		return straight_to(site->target);
	return (struct probe_route){ site_stub(site), true };
}

static struct probe_route enter_hooked(const struct function *function, struct probe_frame *frame)
{
	struct callee *callee = function->callee;
	enum hook_verdict verdict = hook_before(callee->hook, frame);
	const struct site *site = NULL;

	if (function->role != ROLE_HOOK_ONLY && !probe_is_paused()) {
		if (verdict == HOOK_MUST_BYPASS)
			callee_count_unlogged(callee);
		else
			site = record_entry(function, frame);
	}
	hook_after_entry(callee->hook, frame);
	/* Behind a stub, a function that reads its return address needs its stand-in. */
	if (!site && verdict != HOOK_MUST_REPLACE && !site_of_stub(arch_return_address(frame)))
		return straight_to(callee->address);
	hook_prepare_stand_in(callee, frame);
	return site ? route_from(site) : straight_to(function->target);
}

struct probe_route probe_enter(struct probe_frame *frame)
{
	const struct function *function = &functions[frame->index];

	if (function->callee->hook)
		return enter_hooked(function, frame);

	const struct site *site = probe_is_paused() ? NULL : record_entry(function, frame);

	return site ? route_from(site) : straight_to(function->target);
}

void probe_leave(struct probe_frame *frame, uint64_t ticks)
{
	if (ticks == EVENT_UNSTAMPED)
		ticks = clock_end();

	const struct site *site = &sites[event_site(frame->index)];

	if (site->leaves_in_c)
		append_value(site_function(site)->callee, frame->result);
	probe_record_exit(event_tag(arch_stack_pointer(frame), 0, 0) | frame->index, ticks);
}
