#include "shared/fold/inside.h"
#include "shared/fold/long_calls.h"
#include "shared/format/event.h"
#include <string.h>

/* ---- Room ---- */

/*
 * Records come in three sizes, and a thread has only so many of each. When a size is used up, the
 * quickest call gives way. So many small records cannot leave a spike without room.
 */
static const struct size_class {
	uint16_t inner_calls; /* It has room for this many, or for as many bytes of events. */
	uint16_t records;
} size_classes[] = { { 4, 256 }, { 18, 64 }, { 1 + LONG_CALLS_MOST_NOTES, 20 } };

#define SIZE_CLASSES (sizeof(size_classes) / sizeof(*size_classes))

/* What is needed to choose a record, without touching any. */
struct kept_inside {
	uint64_t offset;
	uint64_t start_ticks;
	uint64_t net_ticks;
	uint32_t definition; /* 0 if the record is free */
	uint32_t size_class;
};

static size_t inner_bytes(const struct fold *fold)
{
	return fold_inner_bytes(fold->host->reading_count);
}

static size_t class_bytes(const struct fold *fold, unsigned size_class)
{
	return sizeof(struct trace_inside) +
	       size_classes[size_class].inner_calls * inner_bytes(fold);
}

/* Returns SIZE_CLASSES if none is large enough. */
static unsigned class_for(const struct fold *fold, size_t bytes)
{
	unsigned size_class = 0;

	while (size_class < SIZE_CLASSES && class_bytes(fold, size_class) < bytes)
		size_class++;
	return size_class;
}

static struct kept_inside *list_record(struct fold *fold, uint64_t offset, unsigned size_class)
{
	struct kept_inside *kept =
		scratch_array_add(&fold->insides.kept, &fold->host->scratch, sizeof(*kept));

	if (kept)
		*kept = (struct kept_inside){ .offset = offset, .size_class = size_class };
	return kept;
}

static struct kept_inside *add_record(struct fold *fold, unsigned size_class)
{
	size_t bytes = class_bytes(fold, size_class);
	struct trace_record *record = stream_reserve(&fold->results, RECORD_INSIDE, bytes);

	fold->insides.work += bytes;
	return record ? list_record(fold, stream_publish(&fold->results, record), size_class)
		      : NULL;
}

static void vacate(struct fold *fold, struct kept_inside *kept)
{
	struct trace_inside *inside = fold_at(fold, kept->offset);

	__atomic_store_n(&inside->start_ticks, 0, __ATOMIC_RELAXED);
	/* A kill must find the record empty before anything else in it changes. */
	__atomic_thread_fence(__ATOMIC_RELEASE);
	kept->definition = kept->start_ticks = kept->net_ticks = 0;
}

/* Some of the records, and the one among them whose call was the quickest. */
struct rivals {
	unsigned count;
	struct kept_inside *quickest;
};

static void add_rival(struct rivals *rivals, struct kept_inside *kept)
{
	if (!rivals->count++ || kept->net_ticks < rivals->quickest->net_ticks)
		rivals->quickest = kept;
}

/* Returns an empty record of enough bytes, or NULL if the call is not to be kept. */
static struct trace_inside *claim(struct fold *fold, struct kept_inside call, size_t bytes)
{
	struct kept_inside *all = fold->insides.kept.items;
	struct rivals of_function = { 0 }, of_size = { 0 };

	if ((call.size_class = class_for(fold, bytes)) == SIZE_CLASSES)
		return NULL;
	fold->insides.work += fold->insides.kept.count;
	for (size_t i = 0; i < fold->insides.kept.count; i++) {
		if (all[i].definition == call.definition && all[i].start_ticks == call.start_ticks)
			return NULL;
		if (all[i].definition == call.definition)
			add_rival(&of_function, &all[i]);
		if (all[i].size_class == call.size_class)
			add_rival(&of_size, &all[i]);
	}
	if (of_function.count >= TRACE_INSIDE_CALLS) {
		if (of_function.quickest->net_ticks >= call.net_ticks)
			return NULL;
		vacate(fold, of_function.quickest);
		if (of_function.quickest->size_class == call.size_class)
			of_size.quickest = of_function.quickest;
	}

	struct kept_inside *kept = of_size.quickest;

	if ((!kept || kept->definition) && of_size.count < size_classes[call.size_class].records)
		kept = add_record(fold, call.size_class);
	if (!kept || kept->net_ticks >= call.net_ticks)
		return NULL;
	vacate(fold, kept);
	call.offset = kept->offset;
	*kept = call;
	return fold_at(fold, call.offset);
}

static void publish(struct trace_inside *inside, uint64_t start_ticks)
{
	/* Pairs with a reader's copy: the record is whole before it names a call. */
	__atomic_store_n(&inside->start_ticks, start_ticks, __ATOMIC_RELEASE);
}

/* ---- A call's events, which may begin in the segment before this one ---- */

#define MOST_EVENTS 256

struct event_run {
	const struct trace_event *first;
	uint32_t count;
};

static const struct trace_segment *previous_segment(const struct fold *fold)
{
	for (unsigned i = 0; i < TRACE_RING_SEGMENTS && fold->log->segments[i]; i++) {
		const struct trace_segment *segment = fold_at(fold, fold->log->segments[i]);

		if (segment->sequence && segment->sequence + 1 == fold->state.sequence)
			return segment;
	}
	return NULL;
}

/* Goes back from the last of these events, over at most `limit`. Returns whether it met the entry.
 */
static bool find_entry(const struct fold_call *call, const struct trace_event *events,
		       uint32_t count, uint32_t limit, struct event_run *run)
{
	for (*run = (struct event_run){ events + count, 0 };
	     run->count < count && run->count < limit;) {
		const struct trace_event *event = --run->first;

		run->count++;
		if (event->ticks == call->start_ticks && event_site(event->tag) == call->site &&
		    (event_kind(event->tag) == EVENT_ENTER || event_kind(event->tag) == EVENT_TAIL))
			return true;
	}
	return false;
}

/* Returns the number of events from the entry to the exit, or 0 if they are too many. */
static uint32_t find_events(const struct fold *fold, const struct fold_call *call,
			    struct event_run *earlier, struct event_run *later)
{
	*earlier = *later = (struct event_run){ 0 };
	if (!call->nested_probes || call->nested_probes >= MOST_EVENTS / 2 ||
	    call->rarity == RARITY_GLIMPSED)
		return 0;
	if (find_entry(call, fold->insides.segment, fold->state.slot + 1, MOST_EVENTS, later))
		return later->count;

	const struct trace_segment *previous = previous_segment(fold);

	return previous && find_entry(call, previous->events, segment_slots(previous),
				      MOST_EVENTS - later->count, earlier)
		       ? earlier->count + later->count
		       : 0;
}

/* ---- Keeping ---- */

/* The ring still holds all of a thread with fewer events, so only its long calls are worth room. */
#define SHORT_THREAD_EVENTS (TRACE_SEGMENT_EVENTS / 2)

/*
 * Early in a thread, nearly every call is among the slowest so far. Once a fold has done this much
 * work, roughly in bytes, each further call must be twice as slow as the last to be kept.
 */
#define WORK_PER_FOLD (48 << 10)
#define WORK_PER_CALL 128

void inside_begin_thread(struct fold *fold)
{
	fold->insides.kept.count = fold->insides.thread_events = 0;
}

void inside_begin_events(struct fold *fold, const struct trace_event *segment, uint32_t count)
{
	struct insides *insides = &fold->insides;

	insides->segment = segment;
	insides->thread_events += count;
	insides->least_ticks = insides->thread_events < SHORT_THREAD_EVENTS ? fold->long_ticks : 0;
	insides->work = 0;
}

/* Events make the sums needless. */
static bool belongs(const struct trace_inner *note, const struct fold_call *call, bool has_events)
{
	return note->start_ticks - call->start_ticks <= call->raw_ticks &&
	       !(has_events && note->flags & INNER_SUM);
}

static uint32_t count_notes(const struct fold *fold, const struct fold_call *call, bool has_events)
{
	uint32_t count = 0;

	for (size_t i = 0; i < fold->long_calls.used; i++)
		count += belongs(long_calls_at(fold, i), call, has_events);
	return count;
}

static char *append(char *to, const void *from, size_t bytes)
{
	return bytes ? (char *)memcpy(to, from, bytes) + bytes : to;
}

static void write_inside(struct fold *fold, const struct fold_call *call,
			 struct trace_inside *inside, const struct event_run runs[2])
{
	char *to = (char *)inside->data + inner_bytes(fold);

	long_calls_describe(fold, call, (struct trace_inner *)inside->data);
	for (size_t i = 0; i < fold->long_calls.used; i++)
		if (belongs(long_calls_at(fold, i), call, inside->event_count))
			to = append(to, long_calls_at(fold, i), inner_bytes(fold));
	for (unsigned i = 0; i < 2 && inside->event_count; i++)
		to = append(to, runs[i].first, runs[i].count * sizeof(struct trace_event));
	publish(inside, call->start_ticks);
}

static size_t inside_bytes(const struct fold *fold, uint32_t inner_count, uint32_t event_count)
{
	return sizeof(struct trace_inside) + inner_count * inner_bytes(fold) +
	       event_count * sizeof(struct trace_event);
}

void inside_keep(struct fold *fold, uint32_t definition, const struct fold_call *call)
{
	struct insides *insides = &fold->insides;

	if ((!call->nested_probes && !call->readings) || call->net_ticks < insides->least_ticks)
		return;

	struct event_run runs[2];
	uint32_t event_count = find_events(fold, call, &runs[0], &runs[1]);
	uint32_t inner_count = 1 + count_notes(fold, call, event_count);

	if (class_for(fold, inside_bytes(fold, inner_count, event_count)) == SIZE_CLASSES) {
		event_count = 0;
		inner_count = 1 + count_notes(fold, call, false);
	}

	size_t bytes = inside_bytes(fold, inner_count, event_count);
	struct trace_inside *inside = claim(fold,
					    (struct kept_inside){ .start_ticks = call->start_ticks,
								  .net_ticks = call->net_ticks,
								  .definition = definition },
					    bytes);

	if ((insides->work += WORK_PER_CALL + fold->long_calls.used + bytes / 4) > WORK_PER_FOLD)
		insides->least_ticks = 2 * call->net_ticks + 1;
	if (!inside)
		return;
	inside->inner_count = inner_count;
	inside->event_count = event_count;
	write_inside(fold, call, inside, runs);
}

/* ---- Records that are there already ---- */

static struct kept_inside call_of(struct fold *fold, const struct trace_inside *inside,
				  uint32_t site)
{
	return (struct kept_inside){
		.start_ticks = inside->start_ticks,
		.net_ticks = ((const struct trace_inner *)inside->data)->net_ticks,
		.definition = fold_definition_at(fold, site),
	};
}

static uint32_t site_of(const struct trace_inside *inside)
{
	return ((const struct trace_inner *)inside->data)->site;
}

void inside_visit_values(struct fold *fold, void (*visit)(struct fold *fold, uint64_t value))
{
	const struct kept_inside *all = fold->insides.kept.items;

	for (size_t i = 0; i < fold->insides.kept.count; i++) {
		const struct trace_inside *inside = fold_at(fold, all[i].offset);
		const char *data = (const char *)inside->data;

		for (uint32_t j = 0; inside->start_ticks && j < inside->inner_count; j++)
			visit(fold,
			      ((const struct trace_inner *)(data + j * inner_bytes(fold)))->value);
	}
}

bool inside_recall(struct fold *fold, uint64_t offset)
{
	const struct trace_inside *inside = fold_at(fold, offset);
	unsigned size_class = class_for(fold, (size_t)inside->record.words * WORD_BYTES);
	struct kept_inside *kept = list_record(fold, offset, size_class);

	if (kept && inside->start_ticks) {
		*kept = call_of(fold, inside, site_of(inside));
		kept->offset = offset;
		kept->size_class = size_class;
	}
	return kept;
}

/* A look's glimpses and a trial's result name sites too, and nothing that is kept needs them. */
static struct trace_event translate_event(struct trace_event event,
					  uint32_t (*translate_site)(void *context, uint32_t site),
					  void *context)
{
	uint32_t site = event_site(event.tag);

	/* Nor is a stack needed there, but its time is. */
	if (event_is_note(event, NOTE_STACK))
		return event_note(NOTE_OVERHEAD, event_note_value(event) >> STACK_NOTE_TICKS_SHIFT);
	if (event_kind(event.tag) == EVENT_NOTE)
		return site == NOTE_GLIMPSE || site == NOTE_STUB_COST ? event_note(NOTE_VOID, 0)
								      : event;
	if (event.tag)
		event.tag = (event.tag & ~EVENT_SITE_FIELD) |
			    event_tag(0, translate_site(context, site), EVENT_ENTER);
	return event;
}

void inside_absorb(struct fold *fold, const struct trace_inside *from,
		   uint32_t (*translate_site)(void *context, uint32_t site), void *context)
{
	if (!from->start_ticks)
		return;

	struct kept_inside call = call_of(fold, from, translate_site(context, site_of(from)));
	size_t bytes = inside_bytes(fold, from->inner_count, from->event_count);
	struct trace_inside *inside = call.definition ? claim(fold, call, bytes) : NULL;

	if (!inside)
		return;
	inside->inner_count = from->inner_count;
	inside->event_count = from->event_count;

	char *data = memcpy(inside->data, from->data, bytes - sizeof(*from));

	for (uint32_t i = 0; i < from->inner_count; i++, data += inner_bytes(fold)) {
		struct trace_inner *inner = (struct trace_inner *)data;

		inner->site = translate_site(context, inner->site);
	}

	struct trace_event *events = (struct trace_event *)data;

	for (uint32_t i = 0; i < from->event_count; i++)
		events[i] = translate_event(events[i], translate_site, context);
	publish(inside, from->start_ticks);
}
