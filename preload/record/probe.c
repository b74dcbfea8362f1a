#include "record/probe.h"
#include "base/critical.h"
#include "record/foreign.h"
#include "record/hook.h"
#include "record/look.h"
#include "record/values.h"
#include "run/run.h"
#include "shared/format/value_type.h"

static struct arch_probes probes;

void probe_init(void)
{
	reading_count = run.header->reading_count;
	probes = arch_probe_init((struct arch_probe_mode){
		.fenced = clock_way == CLOCK_WAY_FENCED,
		.general = clock_way > CLOCK_WAY_UNFENCED || reading_count,
	});
	wrappers_init(probes.entry);
	foreign_init();
}

void probe_stop(void)
{
	run_pause_for_good();
	clock_way = CLOCK_WAY_NONE;
	arch_probe_init((struct arch_probe_mode){ .general = true });
}

static struct probe_route straight_to(uintptr_t destination)
{
	return (struct probe_route){ destination, GO_STRAIGHT };
}

static void append_value(const struct definition *definition, uint64_t word)
{
	recorder_append(event_note(NOTE_VALUE, value_of_word(definition->value_source, word)));
}

static void append_result(const struct definition *definition, const struct probe_frame *frame)
{
	if (definition->value_plan)
		values_append(definition->value_plan, frame, AFTER_CALL);
	else
		append_value(definition, frame->result);
}

/* Returns false if the call is skipped. */
static bool pace(struct wrapper *wrapper, const struct probe_frame *frame)
{
	if (!pacing_is_on() || (critical_is_active() && wrapper->role != ROLE_CALIBRATION))
		return true;
	if (pacing_goes_by_site(wrapper)) {
		const struct site *site = site_for(wrapper, arch_return_address(frame));

		if (!site || site->route == ROUTE_UNRECORDED || !site->may_skip)
			return true;
	}

	struct draw draw = pacing_draw(wrapper, arch_stack_pointer(frame));

	if (draw.verdict == PACING_LOOK) {
		const struct site *site = site_for(wrapper, arch_return_address(frame));

		/* Notes without their entry would be taken for the next one's. */
		if (site && site->route != ROUTE_UNRECORDED)
			look_and_append(wrapper, frame, draw);
	}
	return draw.verdict != PACING_SKIP;
}

/* Returns NULL if the call is not to be recorded, or cannot be. */
static const struct site *site_to_record(const struct wrapper *wrapper,
					 const struct probe_frame *frame)
{
	const struct site *site = site_for(wrapper, arch_return_address(frame));

	if (!site)
		definition_count_unlogged(wrapper->definition,
					  site_why_none(wrapper, arch_return_address(frame)));
	return site && site->route != ROUTE_UNRECORDED ? site : NULL;
}

/* Returns false if the thread has no ring. */
static inline bool record_entry(const struct site *site, const struct probe_frame *frame)
{
	struct definition *definition = site_wrapper(site)->definition;
	const uint32_t stack = definition->has_stacks ? stacks_note_entry(frame) : 0;

	if (definition->value_plan) {
		/* A signal handler's call meanwhile has used up the stack's note. */
		if (!values_append(definition->value_plan, frame, BEFORE_CALL) && stack)
			recorder_append(event_note(NOTE_STACK, stack));
		recorder_settle();
	} else if (definition->value_source != VALUE_SOURCE_NONE && !site->leaves_in_c) {
		append_value(definition,
			     arch_argument(frame, definition->value_source & VALUE_SOURCE_MASK));
		recorder_settle();
	}
	if (probe_record_entry(event_tag(arch_stack_pointer(frame), 0, 0) | site->tag))
		return true;
	definition_count_unlogged(definition, recorder_why_no_slot());
	return false;
}

static struct probe_route route_from(const struct site *site)
{
	if (site->route != ROUTE_STUB)
		return straight_to(site->target);
	return (struct probe_route){ site_stub(site), GO_TO_SITE_STUB };
}

static struct probe_route enter_hooked(struct wrapper *wrapper, struct probe_frame *frame)
{
	struct definition *definition = wrapper->definition;
	enum hook_verdict verdict = hook_before(definition->hook, frame);
	const struct site *site = NULL;

	if (definition->hook->in_any_thread && verdict != HOOK_MUST_REPLACE)
		definition->hook->in_any_thread(frame);
	if (verdict == HOOK_MUST_REPLACE && definition->hook->is_seldom_replaced)
		wrapper = wrapper_twin(wrapper);
	if (wrapper->role != ROLE_HOOK_ONLY && !probe_is_paused()) {
		if (verdict == HOOK_MUST_BYPASS)
			definition_count_unlogged(definition, CAUSE_CALLEE);
		else if (pace(wrapper, frame) && (site = site_to_record(wrapper, frame)) &&
			 !record_entry(site, frame))
			site = NULL;
	}
	hook_after_entry(definition->hook, frame);
	/* Behind a stub, a function that reads its return address needs its stand-in. */
	if (!site && verdict != HOOK_MUST_REPLACE && !site_of_stub(arch_return_address(frame)))
		return straight_to(definition->address);
	if (wrapper->target != definition->address)
		hook_prepare_stand_in(definition, frame);
	return site ? route_from(site) : straight_to(wrapper->target);
}

static struct probe_route enter_foreign(const struct wrapper *wrapper,
					const struct probe_frame *frame)
{
	const struct definition *definition = wrapper->definition;

	if (wrapper->role != ROLE_HOOK_ONLY && !probe_is_paused() &&
	    site_would_record(wrapper, arch_return_address(frame)))
		foreign_count_call(definition);
	if (definition->hook && definition->hook->in_any_thread)
		definition->hook->in_any_thread(frame);
	return straight_to(definition->hook ? definition->address : wrapper->target);
}

struct probe_route probe_enter(struct probe_frame *frame)
{
	struct wrapper *wrapper = &wrappers[frame->index];

	if (foreign_is_caller())
		return enter_foreign(wrapper, frame);
	if (wrapper->definition->hook)
		return enter_hooked(wrapper, frame);

	const struct site *site =
		!probe_is_paused() && pace(wrapper, frame) ? site_to_record(wrapper, frame) : NULL;

	/* The stamp is left to the probe that was calibrated for this function. */
	if (site && probes.resumption && !wrapper->is_detailed && recorder_has_room())
		return (struct probe_route){ (uintptr_t)probes.resumption, GO_BACK_TO_PROBE };
	return site && record_entry(site, frame) ? route_from(site) : straight_to(wrapper->target);
}

void probe_leave(struct probe_frame *frame, uint64_t ticks)
{
	const struct site *site = &sites[event_site(frame->index)];
	const uint64_t tag = event_tag(arch_stack_pointer(frame), 0, 0) | frame->index;

	if (__atomic_load_n(&site->is_retired, __ATOMIC_ACQUIRE))
		return;
	if (ticks == EVENT_UNSTAMPED)
		ticks = clock_end();
	/* The call has changed the thread pointer, and so stays open. */
	if (foreign_is_caller())
		return;
	probe_begin_exit();
	stacks_before_exit(frame, tag, ticks);
	/* The site may have been retired since the look above, or revived just before it. */
	if (definition_has_result(site_wrapper(site)->definition))
		append_result(site_wrapper(site)->definition, frame);
	probe_finish_exit(tag, ticks);
}
