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

static bool is_undecided(const struct gate *gate, const struct change *change)
{
	return change->estimate > gate->limit && change->verdict == VERDICT_INCONCLUSIVE;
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
		gate->undecided += is_undecided(gate, change);
	}
	INTERN_EACH(const struct compared_function, function, &comparison->functions) {
		if (function->is_minor) {
			gate->ignored += fails(gate, &function->change);
			continue;
		}
		if (fails(gate, &function->change))
			word_list_add(&slower, "%s%s", function->name,
				      qualifier_of(comparison, function));
		gate->undecided +=
			is_undecided(gate, &function->change) && !function->program_disagrees;
	}
	add_list(gate, words_format("more than %g%% slower", 100 * gate->limit).text, &slower);
}

void gate_apply(struct gate *gate, const struct comparison *comparison)
{
	if (isnan(gate->limit))
		return;
	find_breakage(gate, comparison);
	find_slower(gate, comparison);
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

struct error *gate_refuse_empty(const struct gate *gate)
{
	AUTO_FREE char *reasons = memory_copy_string("");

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

int gate_print(const struct gate *gate, struct document *document)
{
	if (isnan(gate->limit))
		return EXIT_SUCCESS;
	document_field(document, "gate_failed", datum_boolean(gate->reasons.count));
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
	if (gate->undecided)
		document_line(document,
			      "gate passed, but %s above %g%% could not be told from noise",
			      words_count(gate->undecided, "change").text, 100 * gate->limit);
	else
		document_line(document, "gate passed");
	return EXIT_SUCCESS;
}

void gate_deinit(struct gate *gate)
{
	strings_free(&gate->reasons);
}
