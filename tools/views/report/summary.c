#include "views/report/summary.h"
#include "base/wall_time.h"
#include "profile/ending.h"
#include "table/escape.h"

#define MAX_COMMAND_BYTES 60
#define CONTINUATION_INDENT 2
#define CONTINUATION_MASK 0xc0
#define CONTINUATION_BITS 0x80

char *summary_command(const struct profile *profile)
{
	const struct process *first = profile->runs.items[0].first_process;
	const char *command = first && *first->command ? first->command : "unknown program";
	size_t bytes = strnlen(command, MAX_COMMAND_BYTES);

	while (bytes && (command[bytes] & CONTINUATION_MASK) == CONTINUATION_BITS)
		bytes--;

	char *line = memory_format("%.*s%s", (int)bytes, command, command[bytes] ? "…" : "");

	/* A script given on the command line reads better on one line than with escapes. */
	for (char *space = line; (space = strpbrk(space, "\n\t"));)
		*space = ' ';
	return line;
}

static void add_ranks(char **line, const struct profile *profile)
{
	if (profile->runs.count > 1)
		words_append(line, SUMMARY_SEPARATOR "%s",
			     words_count(profile->runs.count, profile->has_ranks ? "rank" : "trace")
				     .text);
	else if (profile->runs.items[0].rank >= 0)
		words_append(line, SUMMARY_SEPARATOR "rank %d", profile->runs.items[0].rank);
}

/* Ranks run side by side, and other traces one after another. */
static void add_duration(char **line, const struct profile *profile)
{
	double active_ns = 0;
	double paused_ns = 0;

	ARRAY_EACH(run, &profile->runs) {
		double ns = run->elapsed_ns - run->paused_ns;

		active_ns = profile->has_ranks ? fmax(active_ns, ns) : active_ns + ns;
		paused_ns = profile->has_ranks ? fmax(paused_ns, run->paused_ns)
					       : paused_ns + run->paused_ns;
	}
	if (active_ns + paused_ns > 0)
		words_append(line, SUMMARY_SEPARATOR "%s", words_duration(active_ns).text);
	/* An attached run is paused while tscprof arrives and leaves. */
	if (paused_ns > 0 && !(profile->runs.items[0].flags & RUN_ATTACHED))
		words_append(line, " (and %s paused)", words_duration(paused_ns).text);
}

static void add_window(char **line, const struct profile *profile)
{
	const struct window *window = &profile->options.window;

	if (window->from.kind || window->to.kind)
		words_append(line, SUMMARY_SEPARATOR "only %s",
			     window_words(profile_dated_window(profile)).text);
}

static void add_ending(char **line, const struct profile *profile)
{
	const struct run *worst = &profile->runs.items[0];
	uint64_t alike = 0;

	ARRAY_EACH(run, &profile->runs)
		if ((COMPARE(run->ending.outcome, worst->ending.outcome)
			     ?: COMPARE(run->ending.status, worst->ending.status)) > 0)
			worst = run;
	ARRAY_EACH(run, &profile->runs)
		alike += run->ending.outcome == worst->ending.outcome &&
			 run->ending.status == worst->ending.status;
	words_append(line, SUMMARY_SEPARATOR "%s", ending_words(&worst->ending).text);
	if (alike < profile->runs.count)
		words_append(line, " in %s of them", words_number(alike).text);
	if (worst->ending.running && worst->ending.outcome != OUTCOME_RUNNING)
		words_append(line, ", %s still running",
			     words_count(worst->ending.running, "process").text);
}

static bool may_have_lost_calls(const struct run *run)
{
	return run->damage.count || run->missing_bytes || *run->moved_to || run->missing_annexes ||
	       run->losses[LOSS_DEFINITIONS] || run->losses[LOSS_SLOTS] ||
	       run->losses[LOSS_OBJECTS] || run->losses[LOSS_PROCESSES] ||
	       run->losses[LOSS_NAMESPACES] || run->losses[LOSS_REGIONS] ||
	       run->losses[LOSS_STOPPED] || run->unrecorded.count;
}

/* Calls that returned, and that no total includes. Skipped calls are estimated, and so are not. */
static uint64_t untimed_calls(const struct function *function)
{
	return function->untimed[CELL_BACKWARDS] + function->untimed[CELL_UNSTAMPED] +
	       function->untimed[CELL_NO_ROOM] + function->untimed[UNTIMED_UNLOGGED];
}

/* A live view has a line of its own for its interval, so this one stays with the whole run. */
static uint64_t calls_to_tell(const struct profile *profile)
{
	uint64_t calls = 0;

	if (!profile->options.window.first_moments)
		return profile->calls;
	INTERN_EACH(const struct definition, definition, &profile->registry.definitions)
		calls += definition->calls;
	return calls;
}

/* Calls in flight are counted at the end of their run, so a window before that has none of them. */
static bool tells_of_end(const struct profile *profile)
{
	ARRAY_EACH(run, &profile->runs)
		if (!window_holds(run, run->now) && !profile->options.window.first_moments)
			return false;
	return true;
}

static void add_calls(char **line, const struct profile *profile)
{
	uint64_t in_flight = 0;
	uint64_t lost = 0;
	uint64_t untimed = 0;
	bool lost_more = profile->misses_calls;

	INTERN_EACH(const struct function, function, &profile->registry.functions) {
		untimed += untimed_calls(function);
		if (function->in_flight && !function_never_returns(function))
			in_flight += function->in_flight;
	}
	ARRAY_EACH(run, &profile->runs) {
		lost += run->losses[LOSS_CALLS] + run->losses[LOSS_FOREIGN_CALLS];
		lost_more |= may_have_lost_calls(run);
	}
	words_append(line, SUMMARY_SEPARATOR "%s",
		     words_count(calls_to_tell(profile), "call").text);
	if (in_flight && tells_of_end(profile))
		words_append(line, " (%s still open)", words_number(in_flight).text);
	if (untimed)
		words_append(line, ", %s of them in no total", words_number(untimed).text);
	if (lost)
		words_append(line, ", %s%s lost", lost_more ? "at least " : "",
			     words_number(lost).text);
	else if (lost_more)
		words_append(line, ", and more may be lost");
	else if (!untimed)
		words_append(line, ", none lost");
}

char *summary_run_line(const struct profile *profile)
{
	uint64_t processes = 0;
	uint64_t threads = 0;
	char *line = summary_command(profile);

	ARRAY_EACH(run, &profile->runs) {
		processes += run->pid_count;
		threads += run->tid_count;
	}
	add_ranks(&line, profile);
	add_duration(&line, profile);
	/* Without the preload, nothing counts processes, threads or calls. */
	if (profile->runs.items[0].flags & RUN_ONLY_SAMPLED && !profile->calls) {
		add_ending(&line, profile);
		return line;
	}
	words_append(&line, SUMMARY_SEPARATOR "%s, %s", words_count(processes, "process").text,
		     words_count(threads, "thread").text);
	add_ending(&line, profile);
	add_window(&line, profile);
	add_calls(&line, profile);
	return line;
}

/* The length of the first item, or of as many more as fit in `width` with it. */
static size_t fitting_bytes(const char *items, size_t width)
{
	size_t bytes = 0;

	for (const char *from = items; items[bytes]; from = items + bytes + 1) {
		const char *end = strstr(from, SUMMARY_SEPARATOR) ?: strchr(from, '\0');
		AUTO_FREE char *start = memory_copy_prefix(items, end - items);
		AUTO_FREE char *escaped = escape_for_terminal(start);

		if (bytes && width && escaped_width(escaped) > width)
			break;
		bytes = end - items;
	}
	return bytes;
}

/* A line that is too long breaks between its items. */
static void print_items(struct document *document, const char *items)
{
	for (int indent = 0; *items; indent = CONTINUATION_INDENT) {
		size_t width = document->width > (size_t)indent ? document->width - indent : 0;
		size_t bytes = fitting_bytes(items, width);

		document_line(document, "%*s%.*s", indent, "", (int)bytes, items);
		items += bytes + (items[bytes] ? strlen(SUMMARY_SEPARATOR) : 0);
	}
}

void summary_put_window(const char *prefix, struct dated_span dated, struct document *document)
{
	document_field(document, words_format("%sfrom_ns", prefix).text,
		       datum_number(round(dated.span.from_ns)));
	document_field(document, words_format("%sto_ns", prefix).text,
		       datum_number(round(dated.span.to_ns)));
	document_field(document, words_format("%sfrom_time", prefix).text,
		       datum_text(wall_time_iso(dated.from_wall_ns).text));
	document_field(document, words_format("%sto_time", prefix).text,
		       datum_text(wall_time_iso(dated.to_wall_ns).text));
}

void summary_print(const struct profile *profile, struct document *document)
{
	AUTO_FREE char *run_line = summary_run_line(profile);
	AUTO_FREE char *clock_line = summary_clock_line(profile);

	print_items(document, run_line);
	print_items(document, clock_line);
	if (document->format == &format_json)
		summary_print_runs(profile, document);
	if (window_is_set(&profile->options.window))
		summary_put_window("", profile_dated_window(profile), document);
}
