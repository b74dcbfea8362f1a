#include "record/measure.h"
#include "base/memory.h"
#include "record/measure_counts.h"
#include "record/probe.h"
#include "run/counter_trial.h"
#include "run/run.h"
#include "shared/format/countdown.h"
#include <string.h>

/*
 * An empty function would overstate the cost, since a call and its return overlap real work. This
 * chain is long enough to hide them, and short enough for the core's speed to matter little.
 */
#define WORK_LINKS 20
#define WORK_CYCLES (WORK_LINKS * ARCH_CHAIN_LINK_CYCLES)

#define MAX_BATCHES 16
#define MINOR_BATCHES 4

#define SKIPPED_TRIALS 4
#define SKIPPED_CALLS 256

#define SPEED_LINKS 100
#define SPEED_TRIALS 5
/* A trial lasts this many steps of the clock, within these numbers of repeats. */
#define SPEED_STEPS 256
#define MIN_SPEED_REPEATS 16
#define MAX_SPEED_REPEATS 2048

static work_function *probed_work[PROBE_COUNT];
static work_function *plain_slot;
static work_function *probed_parent;
static work_function *skipped_work;
static const struct wrapper *region_wrapper;
static struct tscprof_region_ work_region;
static const struct tscprof_hooks_ *volatile region_hooks;

static __attribute__((noinline)) uint64_t work(uint64_t value)
{
	ARCH_CHAIN(value, WORK_LINKS);
	return value;
}

/* A stub has no fence, so a chain would hide it altogether. */
static __attribute__((noinline)) uint64_t no_work(uint64_t value)
{
	__asm__ volatile("");
	return value;
}

static uint64_t doubled_work(uint64_t value)
{
	ARCH_CHAIN(value, 2 * WORK_LINKS);
	return value;
}

static __attribute__((noinline)) uint64_t work_in_region(uint64_t value)
{
	region_hooks->begin(&work_region);
	ARCH_CHAIN(value, WORK_LINKS);
	region_hooks->end(&work_region);
	return value;
}

/*
 * A jump through a slot, as in a PLT. A program hides it behind other work, but not under fences.
 */
static __attribute__((noinline)) uint64_t work_through_slot(uint64_t value)
{
	return plain_slot(value);
}

static uint64_t parent_of_work(uint64_t value)
{
	value = work_through_slot(value);
	/* Keeps that from becoming a tail call. */
	__asm__ volatile("" : "+r"(value));
	return value;
}

static const struct wrapper *wrap_work(struct definition *definition)
{
	return wrapper_add(definition, ROLE_CALIBRATION, (uintptr_t)work);
}

/* All wrappers are made here, since a round may run while another thread is binding. */
void measure_init(const struct tscprof_hooks_ *hooks)
{
	static struct definition plain;
	static struct definition detailed = { .value_source = 1 };
	static struct definition region = { .flags = DEFINITION_REGION };

	region_hooks = hooks;
	plain_slot = (work_function *)wrapper_stub(wrap_work(&plain));
	probed_work[PROBE_PLAIN] = work_through_slot;
	probed_work[PROBE_DETAILED] = (work_function *)wrapper_stub(wrap_work(&detailed));
	probed_parent = (work_function *)wrapper_stub(
		wrapper_add(&plain, ROLE_CALIBRATION, (uintptr_t)parent_of_work));
	probed_work[PROBE_REGION] = work_in_region;
	region_wrapper = wrap_work(&region);
	if (run.may_skip) {
		static struct definition skipped = { .countdown = 1, .timing = TIMING_PACED };
		struct wrapper *wrapper =
			wrapper_add(&skipped, ROLE_CALIBRATION, (uintptr_t)no_work);

		wrapper->has_countdown_stub = true;
		wrapper->countdown = &no_countdowns[skipped.countdown];
		skipped_work = (work_function *)wrapper_stub(wrapper);
	}
}

static uint64_t time_chain(uint64_t repeats)
{
	uint64_t value = 3;
	uint64_t start = batch_clock();

	for (uint64_t i = 0; i < repeats; i++)
		ARCH_CHAIN(value, SPEED_LINKS);
	return batch_clock() - start;
}

/* How far the round in hand has come. */
static struct {
	unsigned stage;
	uint64_t speed_repeats;
	uint64_t speed_ticks[SPEED_TRIALS];
	bool lacks_counts;
} progress;

static void choose_speed_repeats(void)
{
	uint64_t repeats = MIN_SPEED_REPEATS;

	/* The last doubling would take as long as a trial, and need not be tried. */
	while (repeats < MAX_SPEED_REPEATS) {
		uint64_t ticks = time_chain(repeats);
		uint64_t wanted_ticks = (uint64_t)SPEED_STEPS * run.header->step_ticks;

		if (ticks < wanted_ticks)
			repeats *= 2;
		if (2 * ticks >= wanted_ticks)
			break;
	}
	progress.speed_repeats = repeats;
}

/* The difference of two lengths leaves out the cost of reading the clock. */
static uint32_t cycles_per_tick_q16(void)
{
	uint64_t idle_ticks[SPEED_TRIALS];

	for (int i = 0; i < SPEED_TRIALS; i++)
		idle_ticks[i] = time_chain(1);
	tscprof_sort_(idle_ticks, SPEED_TRIALS);
	tscprof_sort_(progress.speed_ticks, SPEED_TRIALS);
	if (progress.speed_ticks[SPEED_TRIALS / 2] <= idle_ticks[SPEED_TRIALS / 2])
		return 0;
	return Q16(progress.speed_repeats * SPEED_LINKS * ARCH_CHAIN_LINK_CYCLES) /
	       (progress.speed_ticks[SPEED_TRIALS / 2] - idle_ticks[SPEED_TRIALS / 2]);
}

/* The sum of the last batch's durations; 0 if a pause or a stray handler disturbed it. */
static uint64_t stamped_ticks(int calls)
{
	uint64_t sum = 0;
	int entries = 0;
	int exits = 0;

	for (const struct trace_event *event = batch_events(); event->tag; event++) {
		if (event_kind(event->tag) == EVENT_ENTER) {
			sum -= event->ticks;
			entries++;
		} else if (event_kind(event->tag) == EVENT_EXIT) {
			sum += event->ticks;
			exits++;
		}
	}
	return entries == calls && exits == calls ? sum : 0;
}

/* Per call, less what is already known. */
static uint32_t cost_q16(uint64_t *batch_ticks, int batches, uint64_t known_q16)
{
	uint64_t call_q16 = batch_typical_q16(batch_ticks, batches);

	if (call_q16 <= known_q16)
		return 1; /* measured, and too small to tell from nothing */
	return call_q16 - known_q16 < UINT32_MAX ? call_q16 - known_q16 : UINT32_MAX;
}

/* The stamped time of the calls in one run of the function, less what is already known of it. */
static uint32_t measure_stamped(work_function *subject, int calls, int batches,
				uint64_t known_ticks_q16)
{
	uint64_t ticks[MAX_BATCHES];

	batch_run(subject, 1);
	for (int i = 0; i < batches; i++) {
		batch_run(subject, 1);
		ticks[i] = stamped_ticks(calls * BATCH_CALLS);
	}
	return cost_q16(ticks, batches, known_ticks_q16);
}

static uint64_t work_ticks_q16(const struct trace_calibration *round)
{
	return Q16(Q16(WORK_CYCLES)) / round->cycles_per_tick_q16;
}

static void measure_enclosing(struct trace_calibration *round)
{
	uint64_t leaf_q16 = work_ticks_q16(round) + round->inner_ticks_q16[PROBE_PLAIN];

	round->outer_ticks_q16[OUTER_ENCLOSING] =
		measure_stamped(probed_parent, 2, MINOR_BATCHES,
				2 * leaf_q16 + round->outer_ticks_q16[PROBE_PLAIN]);
}

static int batches_for(enum trace_probe probe)
{
	/* Each cpuid, and each reading of the counters, may leave for a hypervisor or the kernel.
	 */
	bool is_slow = clock_way == CLOCK_WAY_SERIALIZED || reading_count;

	return probe == PROBE_PLAIN && !is_slow ? MAX_BATCHES : MINOR_BATCHES;
}

static void measure_inner(struct trace_calibration *round, enum trace_probe probe)
{
	if (probed_work[probe])
		round->inner_ticks_q16[probe] = measure_stamped(
			probed_work[probe], 1, batches_for(probe), work_ticks_q16(round));
}

static void measure_outer(struct trace_calibration *round, enum trace_probe probe)
{
	work_function *subject = probed_work[probe];
	int batches = batches_for(probe);
	uint64_t ticks[MAX_BATCHES];

	if (!subject)
		return;
	batch_run(subject, 0);
	for (int i = 0; i < batches; i++)
		ticks[i] = batch_run(subject, 0);
	/* What the batch's own two readings cost is in this too. */
	uint64_t bare[MINOR_BATCHES];

	for (int i = 0; i < MINOR_BATCHES; i++)
		bare[i] = batch_run(work, 0);
	round->outer_ticks_q16[probe] = cost_q16(ticks, batches, cost_q16(bare, MINOR_BATCHES, 0));
}

static uint64_t time_many(work_function *subject)
{
	uint64_t least = UINT64_MAX;

	for (int trial = 0; trial < SKIPPED_TRIALS; trial++) {
		uint64_t start = batch_clock();

		for (int call = 0; call < SKIPPED_CALLS; call++) {
			__asm__ volatile("" : "+r"(subject));
			subject(0);
		}

		uint64_t ticks = batch_clock() - start;

		least = ticks < least ? ticks : least;
	}
	return least;
}

static void measure_skipped(struct trace_calibration *round)
{
	struct trace_countdown countdowns[2] = { [1] = { (uint64_t)INT16_MAX * COUNTDOWN_ALLOW_ONE,
							 UINT32_MAX, .site = 1 } };

	current_recorder->countdown_shift = (uintptr_t)countdowns - (uintptr_t)no_countdowns;

	uint64_t ticks = time_many(skipped_work);
	uint64_t bare_ticks = time_many(no_work);

	current_recorder->countdown_shift = 0;
	round->outer_ticks_q16[PROBE_SKIPPED] =
		ticks > bare_ticks ? Q16(ticks - bare_ticks) / SKIPPED_CALLS : 1;
}

static bool prepare(void)
{
	if (!work_region.site) {
		const struct site *site = site_add(region_wrapper, (uintptr_t)work_in_region);

		work_region.site = site ? site_generation | site_number(site) : 0;
	}
	return batch_prepare() && work_region.site;
}

/* A round may pause between any two of these. */
enum stage {
	STAGE_REPEATS,
	STAGE_SPEED_TRIALS,
	STAGE_SPEED = STAGE_SPEED_TRIALS + SPEED_TRIALS,
	STAGE_PROBES,
	STAGE_SKIPPED = STAGE_PROBES + 2 * PROBE_COUNT,
	STAGE_ENCLOSING,
	STAGE_COUNTS,
	STAGE_END = STAGE_COUNTS + COUNT_STAGES
};

/* Returns false if the round has failed. */
static bool run_stage(struct trace_calibration *round, unsigned stage)
{
	if (stage == STAGE_REPEATS) {
		choose_speed_repeats();
	} else if (stage < STAGE_SPEED) {
		progress.speed_ticks[stage - STAGE_SPEED_TRIALS] =
			time_chain(progress.speed_repeats + 1);
	} else if (stage == STAGE_SPEED) {
		return (round->cycles_per_tick_q16 = cycles_per_tick_q16());
	} else if (stage < STAGE_SKIPPED) {
		((stage - STAGE_PROBES) % 2 ? measure_inner
					    : measure_outer)(round, (stage - STAGE_PROBES) / 2);
	} else if (stage == STAGE_SKIPPED && skipped_work) {
		measure_skipped(round);
	} else if (stage == STAGE_ENCLOSING && clock_way == CLOCK_WAY_FENCED) {
		measure_enclosing(round);
	} else if (stage >= STAGE_COUNTS && reading_count && !progress.lacks_counts) {
		progress.lacks_counts = !measure_counts_stage(
			&(struct count_subjects){ work, doubled_work, probed_work },
			stage - STAGE_COUNTS);
	}
	return true;
}

static bool run_stages(struct trace_calibration *round, uint64_t deadline_ticks)
{
	static struct recorder scratch MEMORY_LARGE;
	struct recorder *own = current_recorder;
	bool is_sound;

	/* The first round comes before its thread has any counters to lend. */
	scratch.counters = own->counters;
	if (reading_count && !own->counters.is_open && !counters_open_for_run(&scratch.counters))
		return false;
	stacks_begin_thread(&scratch, 0);
	current_recorder = &scratch;
	do
		is_sound = run_stage(round, progress.stage++);
	while (is_sound && progress.stage < STAGE_END && clock_now() < deadline_ticks);
	current_recorder = own;
	if (!own->counters.is_open)
		counters_close(&scratch.counters);
	return is_sound;
}

enum measure_outcome measure_round(struct trace_calibration *round, uint64_t deadline_ticks)
{
	bool is_sound = !sites_are_full() && prepare() && !probe_is_paused() &&
			run_stages(round, deadline_ticks) && !probe_is_paused();

	if (is_sound && progress.stage < STAGE_END)
		return MEASURE_PAUSED;
	if (is_sound && reading_count && !progress.lacks_counts)
		measure_counts_learn();
	progress.stage = 0;
	progress.lacks_counts = false;
	return is_sound ? MEASURE_DONE : MEASURE_FAILED;
}
