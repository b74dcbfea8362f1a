#include "record/measure_counts.h"
#include "base/memory.h"
#include "record/recorder.h"
#include "run/run.h"
#include "space/space.h"

#define BATCHES 6
/* The header's figures are a mean of the rounds, in which each new one has at least this weight. */
#define REMEMBERED_ROUNDS 64

/* Per call, for each reading. */
struct counts_q16 {
	int64_t around[TRACE_MAX_COUNTERS]; /* as its caller would count it */
	int64_t within[TRACE_MAX_COUNTERS]; /* as its own notes give it */
};

/* Returns false unless each call has all its notes. */
static bool sum_notes(uint64_t *sums)
{
	uint32_t notes = 0;
	bool is_inside = false;

	for (const struct trace_event *event = batch_events(); event->tag; event++) {
		unsigned reading = event_note_type(*event) - NOTE_COUNTER;

		if (event_kind(event->tag) != EVENT_NOTE) {
			is_inside = event_kind(event->tag) != EVENT_EXIT;
		} else if (reading < reading_count) {
			sums[reading] +=
				is_inside ? event_note_value(*event) : -event_note_value(*event);
			notes++;
		}
	}
	return !notes || notes == 2 * BATCH_CALLS * reading_count;
}

/* Returns false if the batch was multiplexed, or lost a reading. */
static bool count_batch(work_function *work, uint64_t *around, uint64_t *within)
{
	const struct counters *counters = &current_recorder->counters;
	uint64_t before[MAX_READINGS];

	batch_rewind();
	if (!counters_read(counters, BEFORE_CALL, before))
		return false;
	batch_run(work, 0);
	if (!counters_read(counters, AFTER_CALL, around))
		return false;
	for (uint32_t i = 0; i < reading_count; i++)
		around[i] -= before[i];
	return !around[reading_count - 1] && sum_notes(within);
}

static bool count_calls(work_function *work, struct counts_q16 *counts)
{
	/* One thread measures at a time, and its stack may be a signal handler's. */
	static uint64_t around[TRACE_MAX_COUNTERS][BATCHES],
		within[TRACE_MAX_COUNTERS][BATCHES] MEMORY_LARGE;
	int batches = 0;

	for (int attempt = 0; attempt < BATCHES; attempt++) {
		uint64_t batch_around[MAX_READINGS] = { 0 };
		uint64_t batch_within[MAX_READINGS] = { 0 };

		if (!count_batch(work, batch_around, batch_within))
			continue;
		for (int i = 0; i < TRACE_MAX_COUNTERS; i++) {
			around[i][batches] = batch_around[i];
			within[i][batches] = batch_within[i];
		}
		batches++;
	}
	for (int i = 0; batches && i < TRACE_MAX_COUNTERS; i++) {
		counts->around[i] = (int64_t)batch_typical_q16(around[i], batches);
		counts->within[i] = (int64_t)batch_typical_q16(within[i], batches);
	}
	return batches;
}

static void blend(uint64_t *mean_q16, int64_t cost_q16, int64_t rounds)
{
	int64_t mean = (int64_t)*mean_q16;

	*mean_q16 = mean + ((cost_q16 > 0 ? cost_q16 : 0) - mean) / rounds;
}

static struct round {
	struct counts_q16 bare;
	struct counts_q16 doubled;
	struct counts_q16 probed[PROBE_COUNT];
} measured MEMORY_LARGE;

static void learn(struct trace_counter *counter, const struct round *round)
{
	uint32_t reading = counter->reading;
	int64_t bare = round->bare.around[reading];
	int64_t work = round->doubled.around[reading] - bare;
	if (counter->rounds < REMEMBERED_ROUNDS)
		counter->rounds++;
	for (int probe = 0; probe < PROBE_SKIPPED; probe++)
		blend(&counter->inner_count_q16[probe], round->probed[probe].within[reading] - work,
		      counter->rounds);
	blend(&counter->outer_count_q16, round->probed[PROBE_PLAIN].around[reading] - bare,
	      counter->rounds);
}

bool measure_counts_stage(const struct count_subjects *subjects, unsigned stage)
{
	if (stage == PROBE_COUNT)
		return count_calls(subjects->bare, &measured.bare);
	if (stage > PROBE_COUNT)
		return count_calls(subjects->doubled, &measured.doubled);
	return !subjects->probed[stage] ||
	       count_calls(subjects->probed[stage], &measured.probed[stage]);
}

void measure_counts_learn(void)
{
	struct trace_counter *list = space_at(run.header->counters);

	for (uint32_t i = 0; i < run.header->counter_count; i++)
		if (!list[i].error)
			learn(&list[i], &measured);
}
