#include "trace/ring.h"
#include "shared/format/event.h"

uint32_t segment_used_slots(const struct trace_segment *segment)
{
	uint32_t count = segment_slots(segment);

	while (count && !segment->events[count - 1].tag)
		count--;
	return count;
}

/*
 * A writer can overtake a copy, which then has holes. The slots that one copy shows in use are
 * whole in a second.
 */
static bool copy_again(const struct trace_file *file, uint64_t offset,
		       struct trace_segment *segment)
{
	return trace_file_read(file, offset + offsetof(struct trace_segment, events),
			       segment->events,
			       segment_used_slots(segment) * sizeof(*segment->events));
}

static struct trace_segment *read_segment(struct trace *trace, uint64_t offset,
					  uint64_t first_sequence, uint64_t last_sequence)
{
	struct trace_file *file = &trace->file;
	uint64_t sequence = trace_file_word(file, offset);
	uint64_t lacking_slots =
		trace_file_word(file, offset + offsetof(struct trace_segment, lacking_slots));
	const uint64_t bytes = sizeof(struct trace_segment) - lacking_slots * EVENT_BYTES;
	uint64_t held = bytes;

	if (lacking_slots > TRACE_SEGMENT_EVENTS || !trace_file_claim(file, offset, &held) ||
	    held != bytes) {
		trace_file_damaged(file, "ring", offset);
		return NULL;
	}
	if (!sequence || sequence < first_sequence || sequence > last_sequence)
		return NULL;

	AUTO_FREE struct trace_segment *segment = memory_resize(NULL, bytes, 1);

	if (!trace_file_read(file, offset, segment, bytes) ||
	    segment->lacking_slots != lacking_slots ||
	    (trace->is_live && !copy_again(file, offset, segment)) ||
	    segment->sequence != sequence || trace_file_word(file, offset) != sequence)
		return NULL;
	return TAKE(segment);
}

/* A thread that was stopped or copied inside its exit probe has not yet returned. */
static void drop_unstamped_exit(struct trace_segment *newest)
{
	uint32_t used = segment_used_slots(newest);
	struct trace_event *last = used ? &newest->events[used - 1] : NULL;

	if (last && event_kind(last->tag) == EVENT_EXIT && last->ticks == EVENT_UNSTAMPED)
		last->tag = 0;
}

static int compare_segments(const void *left, const void *right)
{
	return COMPARE((*(struct trace_segment *const *)left)->sequence,
		       (*(struct trace_segment *const *)right)->sequence);
}

size_t ring_read(struct trace *trace, const struct trace_log *log, uint64_t first_sequence,
		 struct trace_segment *segments[TRACE_RING_SEGMENTS])
{
	/*
	 * A live writer may begin a later segment meanwhile. Leave that out, since our copy of the
	 * one before it may lack its last events.
	 */
	uint64_t last_sequence = trace->is_live ? log->sequence : UINT64_MAX;
	size_t count = 0;

	for (size_t i = 0; i < TRACE_RING_SEGMENTS; i++)
		if (log->segments[i] &&
		    (segments[count] =
			     read_segment(trace, log->segments[i], first_sequence, last_sequence)))
			count++;
	qsort(segments, count, sizeof(struct trace_segment *), compare_segments);
	if (count)
		drop_unstamped_exit(segments[count - 1]);
	return count;
}
