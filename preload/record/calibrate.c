/* When to calibrate, and how the rounds are kept. measure.c makes them. */
#include "record/calibrate.h"
#include "base/critical.h"
#include "base/sys.h"
#include "record/measure.h"
#include "record/probe.h"
#include "record/recorder.h"
#include "run/clock.h"
#include "run/run.h"
#include "shared/fold/word_table.h"

/* The wait after a round, in units of its own length. It doubles from the first to the second. */
#define FIRST_WAIT 16
#define LONGEST_WAIT 512
/* The fold follows the core's speed with the median of this many rounds. */
#define RECENT_ROUNDS 5

#define STEPPING_TEST_REPEATS 200
/* They take under a microsecond, and each step takes several. */
#define STEPPING_TEST_NS 100000

#define MS_PER_SECOND 1000

#define NEWEST_SLOT (TRACE_CALIBRATION_SLOTS - 1)

static uint64_t ticks_per_ms = NS_PER_MS;
static uint64_t due_ticks;
static uint64_t wait = FIRST_WAIT;
static struct {
	uint32_t outer_ticks_q16[RECENT_ROUNDS][OUTER_COUNT];
	unsigned count;
} recent;
static uint32_t outer_estimates_q16[OUTER_COUNT];

static void learn_from(const struct trace_calibration *round)
{
	unsigned position = recent.count++ % RECENT_ROUNDS;
	int count = recent.count < RECENT_ROUNDS ? (int)recent.count : RECENT_ROUNDS;

	for (int probe = 0; probe < OUTER_COUNT; probe++) {
		uint64_t costs[RECENT_ROUNDS];

		recent.outer_ticks_q16[position][probe] = round->outer_ticks_q16[probe];
		for (int i = 0; i < count; i++)
			costs[i] = recent.outer_ticks_q16[i][probe];
		tscprof_sort_(costs, count);
		__atomic_store_n(&outer_estimates_q16[probe], costs[(count - 1) / 2],
				 __ATOMIC_RELAXED);
	}
}

/* Reservoir sampling, so that the kept rounds stand for the whole run. */
static unsigned choose_slot(void)
{
	uint64_t round = __atomic_fetch_add(&run.header->calibration_rounds, 1, __ATOMIC_RELAXED);

	if (round < NEWEST_SLOT)
		return round;

	uint64_t slot = word_hash(run.header->run_id + round) % round;

	return slot && slot < NEWEST_SLOT ? slot : NEWEST_SLOT;
}

static void store(unsigned slot, struct trace_calibration round)
{
	struct trace_calibration *kept = &run.header->calibrations[slot];
	uint64_t ticks;

	clock_pair(&ticks, &round.monotonic_ns);
	clock_note_drift(run.header, ticks, round.monotonic_ns);
	round.ticks = 0;
	/* Pairs with a reader's check of `ticks`: a slot is marked unused while it is torn. */
	__atomic_store_n(&kept->ticks, 0, __ATOMIC_RELAXED);
	__atomic_thread_fence(__ATOMIC_RELEASE);
	*kept = round;
	__atomic_store_n(&kept->ticks, ticks, __ATOMIC_RELEASE);
}

static void work_on_round(uint64_t deadline_ticks)
{
	static struct trace_calibration round;
	static uint64_t spent_ticks;
	uint64_t start = clock_now();
	enum measure_outcome outcome = measure_round(&round, deadline_ticks);

	if (outcome == MEASURE_DONE) {
		learn_from(&round);
		store(choose_slot(), round);
	}

	uint64_t end = clock_now();

	spent_ticks += end - start;
	if (outcome == MEASURE_PAUSED)
		return;
	__atomic_store_n(&due_ticks, end + spent_ticks * wait, __ATOMIC_RELAXED);
	round = (struct trace_calibration){ 0 };
	spent_ticks = 0;
	if (wait < LONGEST_WAIT)
		wait *= 2;
}

/* The first round ended this long after the run began, which is about what one takes. */
static uint64_t usual_round_ticks(void)
{
	return run.header->calibrations[0].ticks - run.header->start_ticks;
}

static void learn_rate(const struct trace_header *header)
{
	uint64_t ns = header->calibrations[0].monotonic_ns - header->start_monotonic_ns;

	if (header->calibrations[0].ticks && ns)
		ticks_per_ms = usual_round_ticks() * NS_PER_MS / ns ?: 1;
}

void calibrate_init(const struct tscprof_hooks_ *region_hooks)
{
	const struct trace_header *header = run.header;

	measure_init(region_hooks);
	if (run.began_here) {
		/* No other thread exists yet, so a run that starts paused can look away. */
		static const uint32_t not_paused;

		paused_flag = &not_paused;
		work_on_round(UINT64_MAX);
		paused_flag = &header->paused;
	}
	learn_rate(header);
	if (run.began_here) {
		run.header->moment_ticks = ticks_per_ms * MS_PER_SECOND / MOMENTS_PER_SECOND;
		return;
	}
	for (int slot = 0; slot < TRACE_CALIBRATION_SLOTS; slot++)
		if (header->calibrations[slot].ticks &&
		    header->calibrations[slot].cycles_per_tick_q16)
			learn_from(&header->calibrations[slot]);
	due_ticks = clock_now() + usual_round_ticks() * wait;
}

/* A round would take minutes then, and swallow the calls that the trap handler makes. */
static bool is_being_stepped(void)
{
	uint64_t value = 3;
	uint64_t start_ns = clock_monotonic_raw_ns();

	for (int i = 0; i < STEPPING_TEST_REPEATS; i++)
		ARCH_CHAIN(value, 1);
	return clock_monotonic_raw_ns() - start_ns > STEPPING_TEST_NS;
}

void calibrate_if_due(void)
{
	if (clock_now() < __atomic_load_n(&due_ticks, __ATOMIC_RELAXED) || is_being_stepped() ||
	    !lock_try(LOCK_CALIBRATION))
		return;
	work_on_round(slice_deadline(clock_now()));
	lock_release(LOCK_CALIBRATION);
}

void calibrate_note_rate(void)
{
	store(NEWEST_SLOT, (struct trace_calibration){ 0 });
}

void calibrate_at_end(void)
{
	calibrate_if_due();
	calibrate_note_rate();
}

void calibrate_outer_costs(uint32_t outer_ticks_q16[OUTER_COUNT])
{
	for (int probe = 0; probe < OUTER_COUNT; probe++)
		outer_ticks_q16[probe] =
			__atomic_load_n(&outer_estimates_q16[probe], __ATOMIC_RELAXED);
}

uint64_t calibrate_ticks_per_ms(void)
{
	return ticks_per_ms;
}

uint64_t calibrate_ns_since(uint64_t start_ticks)
{
	uint64_t now = clock_now();

	return now > start_ticks ? (now - start_ticks) * NS_PER_MS / ticks_per_ms : 0;
}

uint64_t calibrate_probe_ticks(void)
{
	return outer_estimates_q16[PROBE_PLAIN] >> TRACE_FRACTION_BITS;
}
