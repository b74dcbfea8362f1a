/* The Trace Event Format, with one event for each kept call, and for the slowest calls and those
 * inside them. */
#include "base/digits.h"
#include "base/map.h"
#include "base/now.h"
#include "base/words.h"
#include "diagnosis/warnings.h"
#include "export/export.h"
#include "export/lanes.h"
#include "load/kept_calls.h"
#include "load/load.h"
#include "profile/inside.h"
#include "table/escape.h"
#include "table/json.h"
#include "views/calls/call_window.h"
#include "views/report/summary.h"

/* The processes and threads of a Chrome trace, each with a name and an id of its own. */
struct chrome_tracks {
	const struct profile *profile;
	FILE *stream;

	struct map ids; /* by the address of a process */
	struct map taken_ids;
	uint32_t made_up_ids;
};

struct chrome_track {
	uint32_t pid;
	uint32_t tid;
};

/* Linux hands out no id this high. */
#define FIRST_MADE_UP_ID 5000000

/* Hosts, runs and execs repeat ids, and a viewer would join their tracks. */
static uint32_t claim_id(struct chrome_tracks *tracks, uint32_t wanted)
{
	while (!wanted || map_get(&tracks->taken_ids, wanted))
		wanted = FIRST_MADE_UP_ID + tracks->made_up_ids++;
	map_set(&tracks->taken_ids, wanted, true);
	return wanted;
}

static void write_metadata(FILE *stream, const char *kind, struct chrome_track track,
			   const char *key, struct datum datum)
{
	fprintf(stream,
		",\n{\"ph\":\"M\",\"cat\":\"__metadata\",\"name\":\"%s\",\"pid\":%u,\"tid\":%u,"
		"\"ts\":0,\"args\":{",
		kind, track.pid, track.tid);
	json_put(&(struct json_writer){ .stream = stream }, key, datum);
	fputs("}}", stream);
}

static void write_name(FILE *stream, const char *kind, struct chrome_track track, const char *name)
{
	AUTO_FREE char *escaped = escape_for_terminal(name);

	write_metadata(stream, kind, track, "name", datum_text(escaped));
}

static uint32_t pid_of(struct chrome_tracks *tracks, const struct process *process)
{
	uint32_t pid = map_get(&tracks->ids, (uintptr_t)process);

	if (pid)
		return pid;
	pid = claim_id(tracks, process->pid);
	map_set(&tracks->ids, (uintptr_t)process, pid);

	AUTO_FREE char *name = export_process_name(tracks->profile, process, pid != process->pid);
	struct chrome_track track = { pid, pid };

	write_name(tracks->stream, "process_name", track, name);
	if (process->run->rank >= 0)
		write_metadata(tracks->stream, "process_sort_index", track, "sort_index",
			       datum_integer(process->run->rank));
	return pid;
}

/* Writes the events that name the track and, at first sight, its process, each after a comma. */
static struct chrome_track add_track(struct chrome_tracks *tracks, const struct thread *thread,
				     size_t lane)
{
	uint32_t pid = pid_of(tracks, thread->process);
	bool is_main = !lane && thread->tid == thread->process->pid;
	struct chrome_track track = { pid, is_main ? pid : claim_id(tracks, thread->tid) };
	AUTO_FREE char *name = export_thread_name(thread, track.tid != thread->tid);

	if (lane)
		words_append(&name, ", overlapping calls %zu", lane);
	write_name(tracks->stream, "thread_name", track, name);
	return track;
}

/* One of the slowest calls, or one inside them. */
struct slow_call {
	const struct inner_call *inner;
	int64_t end_ns;
};

struct chrome_thread {
	const struct thread *thread;
	struct lanes lanes;
	ARRAY(struct words) lane_keys;	    /* each one's track, as the keys of an event */
	ARRAY(struct slow_call) slow_calls; /* in the order of their ends */
	size_t passed_slow_calls;
};

struct chrome_events {
	FILE *stream;
	const struct profile *profile;
	struct chrome_tracks tracks;
	ARRAY(struct chrome_thread *) threads;
	struct map thread_index;  /* to those, by the address of a struct thread */
	int64_t stretch_start_ns; /* of the kept calls that are being read */
	struct words duration_key;
	char *event_keys[REGISTRY_MAX_EVENTS];
	struct map heads; /* how the events of a function begin, by definition */
	string_array texts;
	struct call_window window;
	uint64_t written_calls;
	uint64_t outside_calls;
	uint64_t unkept_calls; /* those of both that only the slowest hold */
	struct map slow_calls; /* SLOW_, by call_key() */
	struct map callers;    /* of the slowest calls, by the same */
};

/* There may be a hundred million events, so only their numbers are formatted each time. */

#define US_DECIMALS 3
#define MAX_NUMBER_BYTES sizeof("-9223372036854775808")
/* The numbers of one event, and the keys that are short. */
#define MAX_TAIL_BYTES 512

/* Returns `lead`, the text as a JSON string, and `end`, to last as long as the export. */
static char *prepare(struct chrome_events *events, const char *lead, const char *text,
		     const char *end)
{
	AUTO_FREE char *escaped = escape_for_terminal(text);
	char *prepared;
	size_t bytes;
	FILE *stream = memory_check(open_memstream(&prepared, &bytes));

	fputs(lead, stream);
	json_put(&(struct json_writer){ .stream = stream }, NULL, datum_text(escaped));
	fputs(end, stream);
	fclose(stream);
	return *ARRAY_ADD(&events->texts, memory_check(prepared));
}

static const char *head_of(struct chrome_events *events, const struct definition *definition)
{
	char *head = map_get_pointer(&events->heads, (uintptr_t)definition);

	if (head)
		return head;

	const char *object = definition->object ? definition->object->name : "unknown";

	head = prepare(events, ",\n{\"name\":", definition->function->name, ",\"cat\":");
	head = prepare(events, head, definition->function->is_region ? "region" : object, "");
	map_set_pointer(&events->heads, (uintptr_t)definition, head);
	return head;
}

static char *put_microseconds(char *out, int64_t ns)
{
	out = digits_put(out, ns / NS_PER_US);
	*out++ = '.';
	return digits_put_padded(out, ns % NS_PER_US, US_DECIMALS);
}

static int64_t whole(double amount)
{
	return amount > 0 && amount < (double)INT64_MAX ? (int64_t)(amount + 0.5) : 0;
}

/* Both ends are rounded, not the length, so that children stay inside their parents. */
static struct slice slice_of(const struct call *call)
{
	int64_t start_ns = whole(call->start_ns);
	int64_t end_ns = whole(call->start_ns + call->wall_ns);

	return (struct slice){ start_ns, end_ns > start_ns ? end_ns : start_ns };
}

static char *put_times(const struct chrome_events *events, char *out, const struct call *call)
{
	struct slice slice = slice_of(call);

	out = put_microseconds(out, slice.start);
	if (isnan(call->wall_ns))
		return stpcpy(out,
			      call->kind == CELL_UNFINISHED
				      ? ",\"ph\":\"I\",\"args\":{\"untimed\":\"did not return\""
				      : ",\"ph\":\"I\",\"args\":{\"untimed\":\"no usable time\"");

	out = stpcpy(out, ",\"ph\":\"X\",\"dur\":");
	out = put_microseconds(out, slice.end - slice.start);
	return digits_put(stpcpy(out, events->duration_key.text), whole(call->duration));
}

static void write_values(const struct chrome_events *events, const struct call *call)
{
	struct json_writer json = { .stream = events->stream, .needs_comma = true };
	const struct fields *fields = call->values ? value_fields(call->values) : NULL;

	if (call->has_value)
		json_put(&json, call->site->definition->value_label,
			 value_of_call(call->site->definition, call->value));
	for (size_t i = 0; fields && i < fields->count; i++)
		if (fields->items[i].datum.kind != DATUM_NONE)
			json_put(&json, fields->items[i].key, fields->items[i].datum);
}

static void write_counts(const struct chrome_events *events, const double *counts)
{
	for (size_t i = 0; i < events->profile->registry.event_count; i++) {
		char number[MAX_NUMBER_BYTES];

		if (isnan(counts[i]))
			continue;
		fputs_unlocked(events->event_keys[i], events->stream);
		fwrite_unlocked(number, 1, digits_put(number, whole(counts[i])) - number,
				events->stream);
	}
}

static void write_stack(const struct chrome_events *events, const struct caller *caller)
{
	struct json_writer json = { .stream = events->stream, .needs_comma = true };

	json_open(&json, "stack", '[');
	for (; caller; caller = caller->outer) {
		AUTO_FREE char *text = stack_frame_text(caller->frame);

		json_put(&json, NULL, datum_text(text));
	}
	json_close(&json, ']');
}

static struct chrome_thread *thread_of(struct chrome_events *events, const struct call *call)
{
	struct chrome_thread *thread =
		map_get_pointer(&events->thread_index, (uintptr_t)call->thread);

	if (thread)
		return thread;
	thread = *ARRAY_ADD(&events->threads, memory_zeroed(1, sizeof(*thread)));
	thread->thread = call->thread;
	map_set_pointer(&events->thread_index, (uintptr_t)call->thread, thread);
	return thread;
}

static const char *keys_of_lane(struct chrome_events *events, struct chrome_thread *thread,
				size_t lane)
{
	while (thread->lane_keys.count <= lane) {
		struct chrome_track track =
			add_track(&events->tracks, thread->thread, thread->lane_keys.count);

		ARRAY_ADD(&thread->lane_keys,
			  words_format(",\"pid\":%u,\"tid\":%u,\"ts\":", track.pid, track.tid));
	}
	return thread->lane_keys.items[lane].text;
}

static void write_call(struct chrome_events *events, struct chrome_thread *thread,
		       const struct call *call, int64_t parent_start_ns, double left_out_calls)
{
	char tail[MAX_TAIL_BYTES];

	if (!call_window_overlaps(&events->window, call)) {
		events->outside_calls++;
		return;
	}

	size_t lane = isnan(call->wall_ns)
			      ? 0
			      : lanes_place(&thread->lanes, slice_of(call), parent_start_ns);
	char *end = put_times(events, stpcpy(tail, keys_of_lane(events, thread, lane)), call);

	if (left_out_calls > 0)
		end = digits_put(stpcpy(end, ",\"left_out_calls\":"), whole(left_out_calls));
	fputs_unlocked(head_of(events, call->site->definition), events->stream);
	fwrite_unlocked(tail, 1, end - tail, events->stream);
	if (call->has_value || call->values)
		write_values(events, call);
	if (call->counts)
		write_counts(events, call->counts);
	if (map_get(&events->callers, call_key(call)))
		write_stack(events, map_get_pointer(&events->callers, call_key(call)));
	fputc_unlocked('}', events->stream);
	fputc_unlocked('}', events->stream);
	events->written_calls++;
}

/* The slowest calls, and those inside them, take their turn unless a ring or spool has them. */

enum slow_state {
	SLOW_UNWRITTEN = 1,
	SLOW_KEPT,
	SLOW_WRITTEN,
};

static void write_slow_calls_before(struct chrome_events *events, struct chrome_thread *thread,
				    int64_t time_ns)
{
	while (thread->passed_slow_calls < thread->slow_calls.count &&
	       thread->slow_calls.items[thread->passed_slow_calls].end_ns < time_ns) {
		const struct inner_call *inner =
			thread->slow_calls.items[thread->passed_slow_calls++].inner;

		if (map_get(&events->slow_calls, call_key(&inner->call)) != SLOW_UNWRITTEN)
			continue;
		map_set(&events->slow_calls, call_key(&inner->call), SLOW_WRITTEN);
		events->unkept_calls++;
		write_call(events, thread, &inner->call, slice_of(&inner->call).start,
			   inner->left_out_calls);
	}
}

static void chrome_events_begin_stretch(void *context)
{
	((struct chrome_events *)context)->stretch_start_ns = INT64_MAX;
}

static bool chrome_events_add(void *context, const struct call *call)
{
	struct chrome_events *events = context;

	if (isnan(call->start_ns))
		return true;

	struct chrome_thread *thread = thread_of(events, call);
	struct slice slice = slice_of(call);

	write_slow_calls_before(events, thread, slice.end);
	if (slice.start < events->stretch_start_ns)
		events->stretch_start_ns = slice.start;

	enum slow_state state = map_get(&events->slow_calls, call_key(call));

	if (state == SLOW_UNWRITTEN)
		map_set(&events->slow_calls, call_key(call), SLOW_KEPT);
	/* What was open as the stretch began is not seen here, and may yet come as a slow call. */
	if (state != SLOW_WRITTEN)
		write_call(events, thread, call,
			   isnan(call->parent_start_ns) ? events->stretch_start_ns
							: whole(call->parent_start_ns),
			   0);
	return !ferror_unlocked(events->stream);
}

/* A glimpsed call has no true ends, and would cut through its neighbours. */
static void expect(struct chrome_events *events, const struct inner_call *inner)
{
	const struct call *call = &inner->call;

	if (call->is_glimpsed || isnan(call->start_ns) || !call->site->definition->is_selected)
		return;
	map_set(&events->slow_calls, call_key(call), SLOW_UNWRITTEN);
	/* A coroutine's call may return after the slow one, and the ring may hold all of it. */
	ARRAY_ADD(&thread_of(events, call)->slow_calls,
		  (struct slow_call){ inner,
				      isnan(call->wall_ns) ? INT64_MAX - 1 : slice_of(call).end });
}

/* A tail call ends with its caller, and must come before it. */
static int compare_ends(const void *left_call, const void *right_call)
{
	const struct slow_call *left = left_call;
	const struct slow_call *right = right_call;

	return COMPARE(left->end_ns, right->end_ns)
		       ?: COMPARE(right->inner->call.start_ns, left->inner->call.start_ns);
}

static void expect_slow_calls(struct chrome_events *events)
{
	ROW_EACH(row, &events->profile->rows) {
		ARRAY_EACH(slow, &row->slowest) {
			if (!slow->inside)
				continue;
			ARRAY_EACH(inner, &slow->inside->calls)
				expect(events, inner);
		}
	}
	ARRAY_EACH(thread, &events->threads)
		ARRAY_SORT(&(*thread)->slow_calls, compare_ends);
}

static void arrange_slow_calls(struct profile *profile)
{
	ROW_EACH(row, &profile->rows) {
		ARRAY_EACH(slow, &row->slowest) {
			if (!slow->inside && slow - row->slowest.items < TRACE_INSIDE_CALLS)
				slow->inside = inside_create(profile_run_of(profile, slow), slow);
			if (slow->inside)
				inside_arrange(slow->inside);
		}
	}
}

static void find_callers(struct chrome_events *events, struct profile *profile)
{
	ROW_EACH(row, &profile->rows)
		ARRAY_EACH(slow, &row->slowest)
			if (slow->stack)
				map_set_pointer(&events->callers, call_key(slow),
						stack_callers(&profile->registry, slow->stack));
	warn_of_binaries(profile);
}

static void chrome_events_init(struct chrome_events *events, const struct profile *profile,
			       FILE *stream)
{
	*events = (struct chrome_events){ .stream = stream,
					  .profile = profile,
					  .tracks = { .profile = profile, .stream = stream } };
	events->duration_key = words_format(",\"args\":{\"time_%s\":", unit_names[profile->unit]);
	for (size_t i = 0; i < profile->registry.event_count; i++)
		events->event_keys[i] = prepare(events, ",", profile->registry.events[i], ":");
}

static void chrome_events_deinit(struct chrome_events *events)
{
	ARRAY_EACH(thread, &events->threads) {
		lanes_deinit(&(*thread)->lanes);
		ARRAY_FREE(&(*thread)->lane_keys);
		ARRAY_FREE(&(*thread)->slow_calls);
		free(*thread);
	}
	ARRAY_FREE(&events->threads);
	map_deinit(&events->thread_index);
	strings_free(&events->texts);
	map_deinit(&events->heads);
	call_window_deinit(&events->window);
	map_deinit(&events->slow_calls);
	map_deinit(&events->callers);
	map_deinit(&events->tracks.ids);
	map_deinit(&events->tracks.taken_ids);
}

/* Something must come first, so that every later event can follow a comma. */
#define OPENING                                                                          \
	"{\"traceEvents\":[\n{\"ph\":\"M\",\"cat\":\"__metadata\",\"name\":\"version\"," \
	"\"pid\":0,\"tid\":0,\"ts\":0,\"args\":{\"tscprof\":\"" TSCPROF_VERSION "\"}}"

static char *describe_span(const struct profile *profile, uint64_t written, uint64_t slow,
			   struct call_span span)
{
	uint64_t made = 0;

	ROW_EACH(row, &profile->rows)
		made += row->figures.calls;

	char *remark = memory_format("the timeline holds %s of %s", words_number(written).text,
				     words_count(made > written ? made : written, "call").text);

	if (written)
		words_append(&remark, ", in the %s from %.6f s after the start",
			     words_duration(span.last_ns - span.first_ns).text,
			     span.first_ns / NS_PER_SECOND);
	if (slow)
		words_append(&remark, ", and %s earlier that are among the slowest or inside them",
			     words_number(slow).text);

	uint64_t skipped = profile_skipped_calls(profile);
	uint64_t unread = span.calls - written > skipped ? span.calls - written : skipped;

	if (unread)
		words_append(&remark, "; %s were counted without reading the clock",
			     words_number(unread).text);
	if (made <= written + slow + unread)
		return remark;
	words_append(&remark, "; %s were not kept",
		     words_number(made - written - slow - unread).text);
	ARRAY_EACH(run, &profile->runs) {
		if (!(run->flags & RUN_KEEP_ALL)) {
			words_append(&remark, ", as each thread keeps only its latest unless "
					      "TSCPROF_KEEP=all");
			break;
		}
	}
	return remark;
}

static void write_ending(const struct export_job *job)
{
	AUTO_FREE char *run_line = summary_run_line(job->profile);
	AUTO_FREE char *clock_line = summary_clock_line(job->profile);
	struct json_writer json = { .stream = job->stream };

	fputs("\n],\n\"displayTimeUnit\":\"ns\",\n", job->stream);
	json_open(&json, "otherData", '{');
	json_put(&json, "run", datum_text(run_line));
	json_put(&json, "clock", datum_text(clock_line));
	json_put(&json, "span", datum_text(job->remark));
	json_put(&json, "start_realtime_ns", datum_count(job->profile->start_realtime_ns));
	json_open(&json, "warnings", '[');
	ARRAY_EACH(warning, &job->profile->warnings)
		json_put(&json, NULL, datum_text(*warning));
	fputs("]}}\n", job->stream);
}

static struct error *write_chrome(struct export_job *job)
{
	struct profile_options options = job->options;

	/* Single calls have times of their own, and need no intervals. */
	options.window = (struct window){ 0 };
	options.wants_slowest = options.wants_insides = true;

	struct error *error = profile_load(job->traces, job->trace_count, &options, &job->profile);

	if (error)
		return error;

	CLEANUP(chrome_events_deinit) struct chrome_events events;
	struct call_visitor visitor = { .begin = chrome_events_begin_stretch,
					.call = chrome_events_add,
					.context = &events,
					.shows_progress = !isatty(fileno(job->stream)) };
	struct call_span span;

	chrome_events_init(&events, job->profile, job->stream);
	if ((error = call_window_init(&events.window, job->profile, &job->options.window)))
		return error;
	arrange_slow_calls(job->profile);
	find_callers(&events, job->profile);
	expect_slow_calls(&events);
	fputs(OPENING, job->stream);
	if ((error = profile_visit_calls(job->profile, &visitor, &span)))
		return error;
	ARRAY_EACH(thread, &events.threads)
		write_slow_calls_before(&events, *thread, INT64_MAX);
	job->remark = describe_span(
		job->profile, events.written_calls + events.outside_calls - events.unkept_calls,
		events.unkept_calls, span);
	if (window_is_set(&job->options.window))
		words_append(&job->remark, "; only the %s that overlap the window were written",
			     words_number(events.written_calls).text);
	write_ending(job);
	return NULL;
}

const struct exporter exporter_chrome = {
	.name = "chrome",
	.file_names = "*.json?(.gz)",
	.write = write_chrome,
};
