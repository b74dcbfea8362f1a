#include "record/probe.h"
#include "base/critical.h"
#include "record/hook.h"
#include "record/site_index.h"
#include "run/run.h"
#include "shared/format/value_type.h"

void probe_init(void)
{

	reading_count = run.header->reading_count;
	wrappers_init(arch_probe_init((struct arch_probe_mode){
		.fenced = clock_way == CLOCK_WAY_FENCED,
		.sampled = run.header->sample_period > 1,
		.general = clock_way > CLOCK_WAY_UNFENCED || reading_count,
	}));
}

void probe_stop(void)
{
	run_pause_for_good();
	clock_way = CLOCK_WAY_NONE;
	arch_probe_init((struct arch_probe_mode){ .general = true });
}

struct site *probe_site(const struct wrapper *wrapper, uintptr_t return_address)
{
	struct site *site = site_index_find(wrapper - wrappers, return_address);

	if (site)
		return site;
	if (wrapper->role == ROLE_CALIBRATION)
		return site_add(wrapper, return_address);

	const struct patch_rules *rules = wrapper->definition->patch_rules;

	if (critical_is_active() || sites_are_full() ||
	    (rules && rules->keeps_return_address(return_address)))
		return NULL;

	struct detour detour = detour_begin();

	site = site_add(wrapper, return_address);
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

static void append_value(const struct definition *definition, uint64_t word)
{
	recorder_append(event_note(NOTE_VALUE, value_of_word(definition->value_source, word)));
}

/* Returns the site at which the entry was recorded, or NULL. */
static inline const struct site *record_entry(const struct wrapper *wrapper,
					      const struct probe_frame *frame)
{
	struct definition *definition = wrapper->definition;
	struct site *site = probe_site(wrapper, arch_return_address(frame));

	if (site && site->route == ROUTE_UNRECORDED)
		return NULL;
	if (site && site->route == ROUTE_STUB && run.header->sample_period > 1)
		site += probe_choose_twin(site);
	if (site && definition->value_source != VALUE_SOURCE_NONE && !site->leaves_in_c) {
		append_value(definition,
			     arch_argument(frame, definition->value_source & VALUE_SOURCE_MASK));
		recorder_settle();
	}
	if (site && probe_record_entry(event_tag(arch_stack_pointer(frame), 0, 0) | site->tag,
				       site->is_skipped))
		return site;
	definition_count_unlogged(definition);
	return NULL;
}

static struct probe_route route_from(const struct site *site)
{
	if (site->route != ROUTE_STUB)
		return straight_to(site->target);
	return (struct probe_route){ site_stub(site), true };
}

static struct probe_route enter_hooked(const struct wrapper *wrapper, struct probe_frame *frame)
{
	struct definition *definition = wrapper->definition;
	enum hook_verdict verdict = hook_before(definition->hook, frame);
	const struct site *site = NULL;

	if (wrapper->role != ROLE_HOOK_ONLY && !probe_is_paused()) {
		if (verdict == HOOK_MUST_BYPASS)
			definition_count_unlogged(definition);
		else
			site = record_entry(wrapper, frame);
	}
	hook_after_entry(definition->hook, frame);
	/* Behind a stub, a function that reads its return address needs its stand-in. */
	if (!site && verdict != HOOK_MUST_REPLACE && !site_of_stub(arch_return_address(frame)))
		return straight_to(definition->address);
	hook_prepare_stand_in(definition, frame);
	return site ? route_from(site) : straight_to(wrapper->target);
}

struct probe_route probe_enter(struct probe_frame *frame)
{
	const struct wrapper *wrapper = &wrappers[frame->index];

	if (wrapper->definition->hook)
		return enter_hooked(wrapper, frame);

	const struct site *site = probe_is_paused() ? NULL : record_entry(wrapper, frame);

	return site ? route_from(site) : straight_to(wrapper->target);
}

void probe_leave(struct probe_frame *frame, uint64_t ticks)
{
	if (ticks == EVENT_UNSTAMPED)
		ticks = clock_end();

	const struct site *site = &sites[event_site(frame->index)];

	if (site->leaves_in_c)
		append_value(site_wrapper(site)->definition, frame->result);
	probe_record_exit(event_tag(arch_stack_pointer(frame), 0, 0) | frame->index, ticks);
}
