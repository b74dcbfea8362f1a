#include "record/batch.h"
#include "base/memory.h"
#include "record/recorder.h"
#include "run/clock.h"

/* An entry and an exit, each with a value and every reading. */
#define MAX_EVENTS_PER_CALL (2 * (MAX_READINGS + 2))
#define BATCH_EVENTS (BATCH_CALLS * MAX_EVENTS_PER_CALL)

/* A prime number of delays, so that calls start at every phase of the clock's step. */
#define DELAYS 37

static struct {
	struct trace_event events[BATCH_EVENTS];
	struct trace_event end;	 /* never free, so that a fault handler's calls stop here */
	struct trace_event none; /* always free, so that a walk does */
} * buffer;

bool batch_prepare(void)
{
	if (!buffer)
		buffer = memory_keep(sizeof(*buffer));
	if (buffer)
		buffer->end = event_note(NOTE_VOID, 0);
	return buffer;
}

uint64_t batch_clock(void)
{
	tscprof_fence_();

	uint64_t ticks = clock_now();

	tscprof_fence_();
	return ticks;
}

void batch_rewind(void)
{
	for (struct trace_event *event = buffer->events; event->tag && event < &buffer->end;
	     event++)
		*event = (struct trace_event){ 0 };
	current_recorder->cursor = buffer->events;
}

uint64_t batch_run(work_function *work, unsigned delay_step)
{
	static unsigned delay;
	uint64_t value = 3;

	batch_rewind();

	uint64_t start = batch_clock();

	for (int i = 0; i < BATCH_CALLS; i++) {
		value = work(value);
		if (!delay_step)
			continue;
		delay = (delay + delay_step) % DELAYS;
		for (unsigned link = 0; link < delay; link++)
			ARCH_CHAIN(value, 1);
	}
	return batch_clock() - start;
}

const struct trace_event *batch_events(void)
{
	return buffer->events;
}

uint64_t batch_typical_q16(uint64_t *sums, int batches)
{
	int dropped = batches / 4;
	uint64_t sum = 0;

	tscprof_sort_(sums, batches);
	for (int i = dropped; i < batches - dropped; i++)
		sum += sums[i];
	return Q16(sum) / (batches - 2 * dropped) / BATCH_CALLS;
}
