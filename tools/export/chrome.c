/*
 * The Trace Event Format, one event for each kept call. There may be a hundred million, so all
 * text is prepared once, and only numbers are formatted for each call.
 */
#include "base/now.h"
#include "base/words.h"
#include "export/chrome_tracks.h"
#include "output/escape.h"
#include "output/json.h"
#include "output/summary.h"

#define NS_PER_US 1000
#define MAX_NUMBER_BYTES sizeof("-9223372036854775808.000")
/* The numbers of one event, and the keys that are short. */
#define MAX_TAIL_BYTES 512

struct chrome {
	FILE *stream;
	const struct profile *profile;
	struct chrome_tracks tracks;
	const struct thread *thread; /* the one that `track` describes */
	struct words track;
	struct words duration_key;
	char *event_keys[DIRECTORY_MAX_EVENTS];
	struct map heads; /* how the events of a function begin, by definition */
	ARRAY(char *) texts;
	uint64_t written_calls;
};

/* Returns `lead`, the text as a JSON string, and `end`, to last as long as the export. */
static char *prepare(struct chrome *chrome, const char *lead, const char *text, const char *end)
{
	AUTO_FREE char *escaped = escape_for_terminal(text);
	char *prepared;
	size_t bytes;
	FILE *stream = memory_check(open_memstream(&prepared, &bytes));

	fputs(lead, stream);
	json_put(&(struct json_writer){ .stream = stream }, NULL, datum_text(escaped));
	fputs(end, stream);
	fclose(stream);
	return *ARRAY_ADD(&chrome->texts, memory_check(prepared));
}

static const char *head_of(struct chrome *chrome, const struct definition *callee)
{
	char *head = map_get_pointer(&chrome->heads, (uintptr_t)callee);

	if (head)
		return head;

	const char *object = callee->object ? callee->object->name : "unknown";

	head = prepare(chrome, ",\n{\"name\":", callee->function->name, ",\"cat\":");
	head = prepare(chrome, head, callee->function->is_region ? "region" : object, "");
	map_set_pointer(&chrome->heads, (uintptr_t)callee, head);
	return head;
}

static char *put_integer(char *out, int64_t number)
{
	uint64_t size = number < 0 ? -(uint64_t)number : (uint64_t)number;
	char digits[2 * MAX_NUMBER_BYTES] = { 0 };
	char *first = digits + MAX_NUMBER_BYTES;

	do
		*--first = (char)('0' + size % 10);
	while (size /= 10);
	if (number < 0)
		*--first = '-';
	memcpy(out, first, MAX_NUMBER_BYTES); /* A fixed size needs no call. */
	return out + (digits + MAX_NUMBER_BYTES - first);
}

static char *put_microseconds(char *out, int64_t ns)
{
	char *point = put_integer(out, ns / NS_PER_US);
	char *end = put_integer(point, NS_PER_US + ns % NS_PER_US); /* 1 and three decimals */

	*point = '.';
	return end;
}

static int64_t whole(double amount)
{
	return amount > 0 && amount < (double)INT64_MAX ? (int64_t)(amount + 0.5) : 0;
}

static char *put_times(const struct chrome *chrome, char *out, const struct call *call)
{
	int64_t start_ns = whole(call->start_ns);

	out = put_microseconds(out, start_ns);
	if (isnan(call->wall_ns))
		return stpcpy(out,
			      call->kind == CELL_UNFINISHED
				      ? ",\"ph\":\"I\",\"args\":{\"untimed\":\"did not return\""
				      : ",\"ph\":\"I\",\"args\":{\"untimed\":\"no usable time\"");

	/* Both ends are rounded, not the length, so that children stay inside their parents. */
	int64_t end_ns = whole(call->start_ns + call->wall_ns);

	out = stpcpy(out, ",\"ph\":\"X\",\"dur\":");
	out = put_microseconds(out, end_ns > start_ns ? end_ns - start_ns : 0);
	return put_integer(stpcpy(out, chrome->duration_key.text), whole(call->duration));
}

static char *put_value(char *out, const struct call *call)
{
	uint32_t source = call->site->callee->value_source;

	if (source == VALUE_SOURCE_RETURN)
		out = stpcpy(out, ",\"ret");
	else
		out = put_integer(stpcpy(out, ",\"arg"), source);
	return put_integer(stpcpy(out, "\":"), call->value);
}

static void write_counts(const struct chrome *chrome, const double *counts)
{
	for (size_t i = 0; i < chrome->profile->directory.event_count; i++) {
		char number[MAX_NUMBER_BYTES];

		if (isnan(counts[i]))
			continue;
		fputs_unlocked(chrome->event_keys[i], chrome->stream);
		fwrite_unlocked(number, 1, put_integer(number, whole(counts[i])) - number,
				chrome->stream);
	}
}

static void switch_thread(struct chrome *chrome, const struct thread *thread)
{
	struct chrome_track track = chrome_track_of(&chrome->tracks, thread);

	chrome->thread = thread;
	snprintf(chrome->track.text, sizeof(chrome->track.text),
		 ",\"pid\":%u,\"tid\":%u,\"ts\":", track.pid, track.tid);
}

static bool write_call(void *context, const struct call *call)
{
	struct chrome *chrome = context;
	char tail[MAX_TAIL_BYTES];

	if (isnan(call->start_ns))
		return true;
	if (call->thread != chrome->thread)
		switch_thread(chrome, call->thread);

	char *end = put_times(chrome, stpcpy(tail, chrome->track.text), call);

	if (call->has_value)
		end = put_value(end, call);
	fputs_unlocked(head_of(chrome, call->site->callee), chrome->stream);
	fwrite_unlocked(tail, 1, end - tail, chrome->stream);
	if (call->counts)
		write_counts(chrome, call->counts);
	fputc_unlocked('}', chrome->stream);
	fputc_unlocked('}', chrome->stream);
	chrome->written_calls++;
	return !ferror_unlocked(chrome->stream);
}

static char *describe_span(const struct profile *profile, uint64_t written, struct call_span span)
{
	uint64_t made = 0;

	for (size_t i = 0; i < row_table_count(&profile->rows); i++)
		made += row_table_at(&profile->rows, i)->figures.calls;

	char *note = memory_format("the timeline holds %s of %s", words_number(written).text,
				   words_count(made > written ? made : written, "call").text);

	if (written)
		words_append(&note, ", in the %s from %.6f s after the start",
			     words_duration(span.last_ns - span.first_ns).text,
			     span.first_ns / NS_PER_SECOND);
	if (span.calls > written)
		words_append(&note, "; %s were counted without reading the clock",
			     words_number(span.calls - written).text);
	if (made <= span.calls)
		return note;
	words_append(&note, "; %s were not kept", words_number(made - span.calls).text);
	ARRAY_EACH(run, &profile->runs) {
		if (!(run->flags & RUN_KEEP_ALL)) {
			words_append(&note, ", as each thread keeps only its latest unless "
					    "TSCPROF_KEEP=all");
			break;
		}
	}
	return note;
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
	json_put(&json, "span", datum_text(job->note));
	json_put(&json, "start_realtime_ns", datum_count(job->profile->start_realtime_ns));
	json_open(&json, "warnings", '[');
	ARRAY_EACH(warning, &job->profile->warnings)
		json_put(&json, NULL, datum_text(*warning));
	fputs("]}}\n", job->stream);
}

static struct error *write_chrome(struct export_job *job)
{
	struct error *error =
		profile_load(job->traces, job->trace_count, &job->options, &job->profile);

	if (error)
		return error;

	struct profile *profile = job->profile;
	struct chrome chrome = { .stream = job->stream,
				 .profile = profile,
				 .tracks = { .profile = profile, .stream = job->stream } };
	struct call_visitor visitor = { .call = write_call,
					.context = &chrome,
					.shows_progress = !isatty(fileno(job->stream)) };
	struct call_span span;

	snprintf(chrome.duration_key.text, sizeof(chrome.duration_key.text),
		 ",\"args\":{\"time_%s\":", unit_names[profile->unit]);
	for (size_t i = 0; i < profile->directory.event_count; i++)
		chrome.event_keys[i] = prepare(&chrome, ",", profile->directory.events[i], ":");
	fputs("{\"traceEvents\":[\n{\"ph\":\"M\",\"cat\":\"__metadata\",\"name\":\"version\","
	      "\"pid\":0,\"tid\":0,\"ts\":0,\"args\":{\"tscprof\":\"" TSCPROF_VERSION "\"}}",
	      job->stream);
	if (!(error = profile_visit_calls(profile, &visitor, &span))) {
		job->note = describe_span(profile, chrome.written_calls, span);
		write_ending(job);
	}
	ARRAY_EACH(text, &chrome.texts)
		free(*text);
	ARRAY_FREE(&chrome.texts);
	map_deinit(&chrome.heads);
	chrome_tracks_deinit(&chrome.tracks);
	return error;
}

const struct exporter exporter_chrome = {
	.name = "chrome",
	.file_names = "*.json?(.gz)",
	.write = write_chrome,
};
