#include "views/diff/gate.h"

#define EXIT_GATE_FAILED 1

/* What takes this share of the program's time is waited for. */
#define MAJOR_SHARE 0.05

static void add_list(struct gate *gate, const char *lead, struct word_list *list)
{
	AUTO_FREE char *names = word_list_take(list);

	if (*names)
		ARRAY_ADD(&gate->reasons, memory_format("%s: %s", lead, names));
}

static void find_breakage(struct gate *gate, const struct comparison *comparison)
{
	const struct compared_program *program = &comparison->program;
	struct word_list only_base = { 0 };
	struct word_list only_new = { 0 };

	if (program->ending_difference)
		ARRAY_ADD(&gate->reasons, memory_copy_string(program->ending_difference));
	INTERN_EACH(const struct compared_function, function, &comparison->functions) {
		if (function->is_named && function->change.verdict == VERDICT_ONLY_BASE)
			word_list_add(&only_base, "%s", function->name);
		if (function->is_named && function->change.verdict == VERDICT_ONLY_NEW)
			word_list_add(&only_new, "%s", function->name);
	}
	add_list(gate, "named, but missing from the new runs (inlined, renamed or not called)",
		 &only_base);
	add_list(gate, "named, but missing from the base runs (inlined, renamed or not called)",
		 &only_new);
}

static bool fails(const struct gate *gate, const struct change *change)
{
	return change->estimate > gate->limit && change->verdict == VERDICT_SLOWER;
}

static const char *qualifier_of(const struct comparison *comparison,
				const struct compared_function *function)
{
	if (comparison->judges_totals && function->metric->kind == METRIC_SUM &&
	    function->calls[SIDE_NEW] > function->calls[SIDE_BASE])
		return " (in total, with more calls)";
	return function->basis == BASIS_LATENCY ? " (in latency)" : "";
}

static void find_slower(struct gate *gate, const struct comparison *comparison)
{
	struct word_list slower = { 0 };

	for (enum program_figure figure = 0;
	     comparison->judges_totals && figure < PROGRAM_FIGURE_COUNT; figure++) {
		const struct change *change = &comparison->program.changes[figure];

		if (fails(gate, change) && !slower.count)
			word_list_add(&slower, "the program's %s", program_figure_names[figure]);
	}
	INTERN_EACH(const struct compared_function, function, &comparison->functions) {
		if (!fails(gate, &function->change))
			continue;
		if (function->is_minor)
			gate->ignored++;
		else
			word_list_add(&slower, "%s%s", function->name,
				      qualifier_of(comparison, function));
	}
	add_list(gate, words_format("more than %g%% slower", 100 * gate->limit).text, &slower);
}

static bool is_within(const struct gate *gate, const struct change *change)
{
	return change->high <= gate->limit;
}

/* Returns what to say after the name, or NULL if the function raises no doubt. */
static const char *doubt_about(const struct gate *gate, const struct comparison *comparison,
			       const struct compared_function *function)
{
	const struct change *change = &function->change;
	bool timed_in_base = !isnan(change->typical[SIDE_BASE]);
	bool timed_in_new = !isnan(change->typical[SIDE_NEW]);

	if (function->is_minor || fails(gate, change) || change->verdict == VERDICT_ONLY_BASE ||
	    change->verdict == VERDICT_ONLY_NEW)
		return NULL;
	if (function->program_disagrees)
		return is_within(gate, &comparison->program.changes[PROGRAM_CPU_TIME]) ? NULL : "";
	/* Some functions, such as exit(), are never timed. */
	if (isnan(change->estimate))
		return function->is_named || timed_in_base || timed_in_new
			       ? " (not timed on both sides)"
			       : NULL;
	if (!is_within(gate, change))
		return "";
	/* Whoever chose a metric has asked about the timed calls. */
	return compared_only_in_latency(function) && comparison->metric_count == USUAL_METRIC_COUNT
		       ? " (only its latency is known)"
		       : NULL;
}

static void find_undecided(struct gate *gate, const struct comparison *comparison)
{
	struct word_list undecided = { 0 };

	for (enum program_figure figure = 0;
	     comparison->judges_totals && figure < PROGRAM_FIGURE_COUNT; figure++) {
		const struct change *change = &comparison->program.changes[figure];

		if (!fails(gate, change) && !is_within(gate, change))
			word_list_add(&undecided, "the program's %s", program_figure_names[figure]);
	}
	INTERN_EACH(const struct compared_function, function, &comparison->functions) {
		const char *remark = doubt_about(gate, comparison, function);

		if (remark)
			word_list_add(&undecided, "%s%s", function->name, remark);
	}
	gate->undecided = undecided.count;
	gate->undecided_names = word_list_take(&undecided);
}

void gate_apply(struct gate *gate, const struct comparison *comparison)
{
	if (isnan(gate->limit))
		return;
	find_breakage(gate, comparison);
	find_slower(gate, comparison);
	find_undecided(gate, comparison);
}

static bool is_clear(const struct gate *gate, const struct change *change)
{
	return isnan(change->estimate) ||
	       (change->verdict != VERDICT_INCONCLUSIVE &&
		!(change->low < gate->limit && gate->limit < change->high));
}

static bool program_is_clear(const struct gate *gate, const struct compared_program *program)
{
	const struct change *cpu = &program->changes[PROGRAM_CPU_TIME];
	const struct change *elapsed = &program->changes[PROGRAM_ELAPSED];

	if (cpu->typical[SIDE_BASE] < MAJOR_SHARE * elapsed->typical[SIDE_BASE] &&
	    cpu->typical[SIDE_NEW] < MAJOR_SHARE * elapsed->typical[SIDE_NEW])
		return is_clear(gate, elapsed);
	/* In a busy program, elapsed time is far noisier, and mostly says what the CPU time does.
	 */
	return is_clear(gate, cpu) && (is_clear(gate, elapsed) || change_is_decisive(cpu) ||
				       fabs(elapsed->estimate) <= CHANGE_SAME_WITHIN);
}

bool gate_is_clear(const struct gate *gate, const struct comparison *comparison)
{
	if (!program_is_clear(gate, &comparison->program))
		return false;
	INTERN_EACH(const struct compared_function, function, &comparison->functions)
		if ((function->is_named ||
		     comparison_share_of(comparison, function) >= MAJOR_SHARE) &&
		    (function->awaits_cost || !is_clear(gate, &function->change)))
			return false;
	return true;
}

struct error *gate_refuse_empty(const struct gate *gate, const struct comparison *comparison)
{
	AUTO_FREE char *reasons = memory_copy_string("");

	/* They say why, as of a pattern that matched nothing. */
	print_warnings(comparison->warnings.items, comparison->warnings.count);
	ARRAY_EACH(reason, &gate->reasons)
		words_append(&reasons, "; %s", *reason);
	return error_create("--fail-above: no function was timed on both sides%s", reasons);
}

static void list_reasons(const struct gate *gate, struct document *document)
{
	static const struct column columns[] = { { .key = "reason" } };

	document_begin_table(document, TABLE("gate_reasons", columns));
	ARRAY_EACH(reason, &gate->reasons)
		document_row(document, (struct datum[]){ datum_text(*reason) });
	document_end_table(document);
}

static void print_pass(const struct gate *gate, struct document *document)
{
	if (!gate->undecided) {
		document_line(document, "gate passed");
		return;
	}

	AUTO_FREE char *line =
		memory_format("gate passed, but these may be more than %g%% slower: %s",
			      100 * gate->limit, gate->undecided_names);

	document_line(document, "%s", line);
	if (document->format == &format_csv)
		print_warnings(&line, 1);
}

int gate_print(const struct gate *gate, struct document *document)
{
	if (isnan(gate->limit))
		return EXIT_SUCCESS;
	document_field(document, "gate_failed", datum_boolean(gate->reasons.count));
	document_field(document, "gate_undecided", datum_count(gate->undecided));
	if (document->format == &format_json)
		list_reasons(gate, document);
	if (gate->ignored)
		document_line(document,
			      "The gate leaves out %s under %g%% of the time; -e brings them in.",
			      words_count(gate->ignored, "slower function").text,
			      100 * COMPARISON_MINOR_SHARE);
	ARRAY_EACH(reason, &gate->reasons) {
		document_line(document, "gate failed: %s", *reason);
		if (document->format == &format_csv)
			print_diagnostic("gate failed", *reason);
	}
	if (gate->reasons.count)
		return EXIT_GATE_FAILED;
	print_pass(gate, document);
	return EXIT_SUCCESS;
}

void gate_deinit(struct gate *gate)
{
	strings_free(&gate->reasons);
	free(gate->undecided_names);
}
