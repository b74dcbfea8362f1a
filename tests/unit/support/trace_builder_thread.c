/* A built trace's logs. Each ring is a single segment, which is folded as soon as it is full. */
#include "shared/format/event.h"
#include "shared/format/spool.h"
#include "support/trace_builder.h"

#define TOP_OF_STACK 0x7ff000000000

static struct fold_site describe_site(struct fold *fold, uint32_t site)
{
	return ((struct built_thread *)fold->context)->process->sites[site];
}

struct built_thread *built_thread_add(struct built_process *process, uint32_t tid)
{
	struct built_trace *trace = process->trace;
	struct store *store = &trace->store;
	struct built_thread *thread = *ARRAY_ADD(&trace->parts, memory_zeroed(1, sizeof(*thread)));
	uint64_t log_offset = store->allocate(store, sizeof(struct trace_log));
	struct trace_log *log = store_at(store, log_offset);

	log->previous = trace->header->last_log;
	log->owner = (char *)process->record - store->base;
	log->segments[0] = store->allocate(store, sizeof(struct trace_segment));
	trace->header->last_log = log_offset;

	thread->process = process;
	thread->ticks = BUILT_START_TICKS;
	thread->stack_pointer = TOP_OF_STACK;
	thread->host = (struct fold_host){ .store = store,
					   .header = trace->header,
					   .scratch = heap_scratch,
					   .describe_site = describe_site,
					   .reading_count = trace->header->reading_count };
	fold_init(&thread->fold, &thread->host, log);
	thread->fold.context = thread;
	memcpy(thread->fold.outer_ticks_q16, trace->header->calibrations->outer_ticks_q16,
	       sizeof(thread->fold.outer_ticks_q16));
	thread->segment = store_at(store, log->segments[0]);
	thread->segment->sequence = log->sequence = 1;

	thread->segment->thread = store->allocate(store, sizeof(*thread->record));
	thread->record = store_at(store, thread->segment->thread);
	*thread->record = (struct trace_thread){
		.record = { RECORD_THREAD, 0, sizeof(*thread->record) / WORD_BYTES, tid },
		.process = log->owner,
		.start_ticks = thread->ticks,
		.last_ticks = thread->ticks,
		.number = ++process->record->thread_count,
		.own_stack = event_stack(event_tag(TOP_OF_STACK, 0, 0)),
		.previous = trace->header->last_thread,
		.log = log_offset,
	};
	trace->header->last_thread = thread->segment->thread;
	fold_begin_thread(&thread->fold, thread->segment->thread);
	return *ARRAY_ADD(&trace->threads, thread);
}

static void spool_segment(struct built_thread *thread)
{
	struct trace_log *log = thread->fold.log;
	struct stream stream = { thread->host.store, &log->spool, &log->last_spool_block };
	static uint8_t packed[SPOOL_MAX_BYTES];
	size_t bytes = spool_pack(thread->segment->events, thread->slot, packed);
	struct trace_spool *spool = stream_reserve(&stream, RECORD_SPOOL, sizeof(*spool) + bytes);

	spool->record.id = thread->slot;
	spool->sequence = thread->segment->sequence;
	spool->thread = thread->segment->thread;
	memcpy(spool->packed, packed, bytes);
	stream_publish(&stream, &spool->record);
}

void built_event(struct built_thread *thread, struct trace_event event)
{
	struct trace_segment *segment = thread->segment;

	if (thread->slot == TRACE_SEGMENT_EVENTS) {
		fold_events(&thread->fold, segment->sequence, segment->events, 0, thread->slot);
		if (thread->process->trace->header->flags & RUN_KEEP_ALL)
			spool_segment(thread);
		memset(segment->events, 0, sizeof(segment->events));
		segment->sequence = ++thread->fold.log->sequence;
		thread->slot = 0;
	}
	segment->events[thread->slot++] = event;
}

static void add_stamp(struct built_thread *thread, uint32_t site, unsigned kind)
{
	bool is_skipped = (thread->process->sites[site].flags & SITE_PROBE_MASK) == PROBE_SKIPPED;

	built_event(thread, (struct trace_event){ event_tag(thread->stack_pointer, site, kind),
						  is_skipped ? EVENT_SKIPPED : thread->ticks });
}

void built_enter(struct built_thread *thread, uint32_t site)
{
	thread->stack_pointer -= BUILT_FRAME_BYTES;
	add_stamp(thread, site, EVENT_ENTER);
}

void built_exit(struct built_thread *thread, uint32_t site)
{
	add_stamp(thread, site, EVENT_EXIT);
	thread->stack_pointer += BUILT_FRAME_BYTES;
}

void built_call(struct built_thread *thread, uint32_t site, uint64_t ticks)
{
	built_enter(thread, site);
	thread->ticks += ticks;
	built_exit(thread, site);
}

void built_thread_end(struct built_thread *thread)
{
	fold_events(&thread->fold, thread->segment->sequence, thread->segment->events, 0,
		    thread->slot);
	fold_end_thread(&thread->fold);
}
