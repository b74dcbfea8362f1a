#include "record/look.h"
#include "base/memory.h"
#include "record/calibrate.h"
#include "run/clock.h"

/* Callers beyond this many frames are left out of the path. */
#define MAX_FRAMES 512

/* Each frame may have been entered by a tail call from another function. */
#define MAX_GLIMPSES (2 * MAX_FRAMES)

/*
 * A signal handler's look may write over the glimpses. The fold then gets a wrong path, and no
 * more.
 */
struct look {
	struct pacer *pacer;
	unsigned count;
	uintptr_t outermost; /* No timed call below this stack pointer is still open. */
};

static uintptr_t call_stack_pointer(const struct stack_cursor *cursor)
{
	return cursor->stack_pointer - ARCH_CALL_PUSHES_BYTES;
}

static void glimpse(struct look *look, const struct wrapper *wrapper,
		    const struct stack_cursor *cursor)
{
	const struct site *site = site_for(wrapper, cursor->return_address);
	uintptr_t stack_pointer = call_stack_pointer(cursor);
	bool is_new = pacing_countdown(wrapper->definition)->watched_stack >
		      pacing_watch_of(stack_pointer);

	if (site && site->route != ROUTE_UNRECORDED)
		look->pacer->glimpses[look->count++] =
			event_tag(stack_pointer, site_number(site), is_new ? GLIMPSE_IS_NEW : 0);
}

/* The wrapper that a call to this address goes through, if its calls may have been skipped. */
static const struct wrapper *skipping_wrapper(uintptr_t called)
{
	const struct wrapper *wrapper = wrapper_of_stub(called);

	if (wrapper)
		return wrapper->definition && wrapper->definition->countdown &&
				       wrapper->definition->timing != TIMING_ALWAYS
			       ? wrapper
			       : NULL;
	wrapper = called ? pacing_wrapper_at(called) : NULL;
	return wrapper && wrapper->definition->patch_rules ? wrapper : NULL;
}

/*
 * `running` is the function that returns to the cursor. The first is the one that is being entered.
 */
static void walk(struct look *look, const struct definition *entered, struct stack_cursor cursor)
{
	uintptr_t running = entered->address;
	struct stack_bounds *bounds = &current_recorder->stack_taker.bounds;
	struct stack_reads reads;

	stack_walk_begin(bounds, &cursor);
	for (unsigned frames = 0; frames < MAX_FRAMES; frames++) {
		const struct wrapper *wrapper = frames ? pacing_wrapper_at(running) : NULL;
		const struct site *timed = site_of_stub(cursor.return_address);

		look->outermost = call_stack_pointer(&cursor);
		if (timed) {
			if (wrapper && !timed->is_retired &&
			    site_wrapper(timed)->definition->address != running)
				glimpse(look, wrapper, &cursor);
			return;
		}

		struct call_place place = stack_walk_place(cursor.return_address);
		const struct wrapper *called =
			place.called == running ? NULL : skipping_wrapper(place.called);

		/* A direct call to a function that is not patched was never counted. */
		if (wrapper && (place.called != running || wrapper->definition->patch_rules))
			glimpse(look, wrapper, &cursor);
		/* One that the instruction names has jumped to the one that is running. */
		if (called && called->definition->address != running)
			glimpse(look, called, &cursor);
		look->outermost += WORD_BYTES;
		if (!place.function || !stack_walk_step(&cursor, &place, bounds, &reads))
			return;
		running = place.function;
	}
}

void look_and_append(const struct wrapper *wrapper, const struct probe_frame *frame,
		     struct draw draw)
{
	struct look look = { .pacer = &current_recorder->pacer };
	struct discount discount;

	discount_begin(&discount);
	if (!look.pacer->glimpses)
		look.pacer->glimpses = memory_map(MAX_GLIMPSES * sizeof(uint64_t));
	if (frame && look.pacer->glimpses)
		walk(&look, wrapper->definition, stack_cursor_of_probe(frame));
	recorder_append(event_note(NOTE_LOOK, discount.start_ticks));
	recorder_append(event_note(NOTE_DRAW, event_tag(look.outermost, draw.flags, 0)));
	while (look.count--) {
		uint64_t tag = look.pacer->glimpses[look.count];

		/* The innermost call of each function comes last, and is the one to watch. */
		pacing_countdown(site_wrapper(&sites[event_site(tag)])->definition)->watched_stack =
			pacing_watch_of(event_stack(tag) << EVENT_STACK_DROPPED_BITS);
		recorder_append(event_note(NOTE_GLIMPSE, tag));
	}

	/* Any detour on the way was no cost of this draw. */
	const uint64_t discounted_ticks = current_recorder->discounted_ticks;

	discount_end(&discount);
	/* Folding the notes will take about as long as the look did. */
	look.pacer->spent_ticks += 2 * (current_recorder->discounted_ticks - discounted_ticks) +
				   calibrate_probe_ticks();
}
