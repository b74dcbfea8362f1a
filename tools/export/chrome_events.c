/* There may be a hundred million events, so only their numbers are formatted each time. */
#include "export/chrome_events.h"
#include "table/escape.h"
#include "table/json.h"

#define NS_PER_US 1000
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

static char *put_digits(char *out, uint64_t number, size_t count)
{
	for (size_t i = count; i--; number /= 10)
		out[i] = (char)('0' + number % 10);
	return out + count;
}

/* printf() would take most of the export's time. */
static char *put_integer(char *out, int64_t number)
{
	uint64_t size = number < 0 ? -(uint64_t)number : (uint64_t)number;
	size_t count = 1;

	if (number < 0)
		*out++ = '-';
	for (uint64_t limit = 10; size >= limit; limit *= 10)
		count++;
	return put_digits(out, size, count);
}

static char *put_microseconds(char *out, int64_t ns)
{
	out = put_integer(out, ns / NS_PER_US);
	*out++ = '.';
	return put_digits(out, ns % NS_PER_US, US_DECIMALS);
}

static int64_t whole(double amount)
{
	return amount > 0 && amount < (double)INT64_MAX ? (int64_t)(amount + 0.5) : 0;
}

static char *put_times(const struct chrome_events *events, char *out, const struct call *call)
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
	return put_integer(stpcpy(out, events->duration_key.text), whole(call->duration));
}

static char *put_value(char *out, const struct call *call)
{
	uint32_t source = call->site->definition->value_source;

	if (source == VALUE_SOURCE_RETURN)
		out = stpcpy(out, ",\"ret");
	else
		out = put_integer(stpcpy(out, ",\"arg"), source);
	return put_integer(stpcpy(out, "\":"), call->value);
}

static void write_counts(const struct chrome_events *events, const double *counts)
{
	for (size_t i = 0; i < events->profile->registry.event_count; i++) {
		char number[MAX_NUMBER_BYTES];

		if (isnan(counts[i]))
			continue;
		fputs_unlocked(events->event_keys[i], events->stream);
		fwrite_unlocked(number, 1, put_integer(number, whole(counts[i])) - number,
				events->stream);
	}
}

static void switch_thread(struct chrome_events *events, const struct thread *thread)
{
	struct chrome_track track = chrome_track_of(&events->tracks, thread);

	events->thread = thread;
	snprintf(events->track.text, sizeof(events->track.text),
		 ",\"pid\":%u,\"tid\":%u,\"ts\":", track.pid, track.tid);
}

bool chrome_events_add(void *context, const struct call *call)
{
	struct chrome_events *events = context;
	char tail[MAX_TAIL_BYTES];

	if (isnan(call->start_ns))
		return true;
	if (call->thread != events->thread)
		switch_thread(events, call->thread);

	char *end = put_times(events, stpcpy(tail, events->track.text), call);

	if (call->has_value)
		end = put_value(end, call);
	fputs_unlocked(head_of(events, call->site->definition), events->stream);
	fwrite_unlocked(tail, 1, end - tail, events->stream);
	if (call->counts)
		write_counts(events, call->counts);
	fputc_unlocked('}', events->stream);
	fputc_unlocked('}', events->stream);
	events->written_calls++;
	return !ferror_unlocked(events->stream);
}

void chrome_events_init(struct chrome_events *events, const struct profile *profile, FILE *stream)
{
	*events = (struct chrome_events){ .stream = stream,
					  .profile = profile,
					  .tracks = { .profile = profile, .stream = stream } };
	snprintf(events->duration_key.text, sizeof(events->duration_key.text),
		 ",\"args\":{\"time_%s\":", unit_names[profile->unit]);
	for (size_t i = 0; i < profile->registry.event_count; i++)
		events->event_keys[i] = prepare(events, ",", profile->registry.events[i], ":");
}

void chrome_events_deinit(struct chrome_events *events)
{
	ARRAY_EACH(text, &events->texts)
		free(*text);
	ARRAY_FREE(&events->texts);
	map_deinit(&events->heads);
	chrome_tracks_deinit(&events->tracks);
}
