#include "views/calls/overdue_lines.h"
#include "views/calls/call_table.h"

#define MOST_LINES 3

/* The threads that wait in one function share a line, which describes the oldest of their calls. */
struct overdue_function {
	const struct function *function;

	const struct open_call *oldest;
	uint64_t threads;
};

static char *describe(const struct overdue_function *overdue)
{
	const struct open_call *open = overdue->oldest;
	const struct thread *thread = open->call.thread;
	AUTO_FREE char *text = call_text(&open->call);
	char *line = memory_format("%s %s been open for %s", text,
				   thread->process->is_running ? "has" : "had",
				   words_duration(open->age_ns).text);

	if (open->call.enclosing)
		words_append(&line, " in %s", open->call.enclosing->function->name);
	words_append(&line, ", on thread %u", thread->tid);
	if (*thread->name)
		words_append(&line, " (%s)", thread->name);
	if (overdue->threads > 1)
		words_append(&line, " and %s more", words_number(overdue->threads - 1).text);
	if (thread->process->ending == ENDING_DETACHED)
		words_append(&line, ", when tscprof detached");
	else if (!thread->process->is_running)
		words_append(&line, ", when %s",
			     open->age_is_estimate
				     ? "the run ended, unless its process was killed before"
				     : "its process ended");
	if (open->usual.calls)
		words_append(&line, "; its slowest call that returned took %s",
			     words_duration(open->usual.max_ns).text);
	else
		words_append(&line, "; no call of it has been seen to return");
	return line;
}

static void print_lines(const judged_call_array *calls, struct document *document)
{
	CLEANUP(intern_deinit) struct intern_table functions = { 0 };

	ARRAY_EACH(judged, calls) {
		if (!judged->is_blamed)
			continue;

		struct overdue_function identity = {
			.function = judged->open->call.site->definition->function
		};
		struct overdue_function *overdue = INTERN(&functions, &identity, oldest, NULL);

		if (!overdue->threads++)
			overdue->oldest = judged->open;
	}

	size_t count = functions.items.count;

	if (count)
		document_paragraph(document);
	for (size_t i = 0; i < count && i < MOST_LINES; i++) {
		AUTO_FREE char *line = describe(functions.items.items[i]);

		if (i + 1 == MOST_LINES && count > MOST_LINES)
			words_append(&line, ". That leaves out %s",
				     words_count(count - MOST_LINES, "overdue function").text);
		if (i + 1 == count || i + 1 == MOST_LINES)
			words_append(&line, ". See `tscreport open`.");
		if (document->format->line)
			document_line(document, "overdue: %s", line);
		else if (!warnings_are_dropped)
			print_diagnostic("overdue", line);
	}
}

static void print_table(struct profile *profile, const judged_call_array *calls,
			struct document *document)
{
	struct call_table table;

	call_table_begin(&table, "overdue", profile, OLDEST_FIRST, document);
	ARRAY_EACH(judged, calls)
		if (judged->is_blamed)
			call_table_add_open(&table, judged);
	call_table_end(&table);
}

void overdue_print(struct profile *profile, struct document *document)
{
	AUTO_ARRAY judged_call_array calls = { 0 };

	overdue_judge(profile, &calls);
	if (!calls.count || !calls.items[0].is_overdue)
		return;
	if (document->format == &format_json)
		print_table(profile, &calls, document);
	else
		print_lines(&calls, document);
}
