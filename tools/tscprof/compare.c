/* `tscprof compare OLD NEW`: runs two commands in turn until the answer is clear. */
#include "base/progress.h"
#include "export/html/comparison.h"
#include "options/help.h"
#include "options/request.h"
#include "symbols/binary.h"
#include "trial/trial.h"
#include "tscprof/commands.h"
#include "tscprof/environment.h"
#include "tscprof/sampling.h"
#include "views/diff/diff_view.h"
#include "views/diff/gate.h"
#include "views/diff/looks.h"

#define USUAL_ROWS 20
#define MOST_RUNS 1000
/* Timing fewer calls than this adds under a millisecond, however close together they come. */
#define DENSE_CALLS 10000
/* A child that is killed at random has at most one chance in 1,000 of matching the sides so long.
 */
#define RUNS_TO_BLAME_CHILD 5

static struct launch_options recording;
static struct trial trial;
static struct gate gate = { .limit = NAN };
static size_t fixed_runs;
static bool has_patterns;

static const struct option_row own_rows[] = {
	OPTION("runs", 0, "N", "record N runs a side, not until the answer is clear",
	       option_read_count, .count = &fixed_runs),
	OPTION("fail-above", 0, "PERCENT", "exit with 1 if NEW is slower by more, or broken",
	       option_read_share, .number = &gate.limit),
	OPTION("output", 'o', "DIR", "keep the traces in this new or empty directory",
	       option_read_text, .text = &trial.kept_in),
	OPTION("quiet", 'q', NULL, "no progress and no warnings", option_read_flag,
	       .flag = &warnings_are_dropped),
	OPTION("help", 'h', NULL, "print this", option_read_flag, .flag = &recording.wants_help),
};

static const struct option_row *const shared_rows[] = { &option_top, &option_unit,
							&option_format_or_page };

static void take_command(const char *operand)
{
	ARRAY_ADD(&request.operands, operand);
}

static void print_help(const struct option_syntax *syntax, size_t rows)
{
	puts("Usage: tscprof compare [FLAG...] 'OLD COMMAND' 'NEW COMMAND'\n"
	     "Runs two commands in turn, and says what became slower or faster. Each is split\n"
	     "into words, with no shell. Their output is dropped. Where calls are dense, each\n"
	     "also runs as often without the profiler.\n");
	for (size_t i = 0; i < rows; i++)
		help_print_option(syntax->rows.items[i], "");
	puts("\nThe recording flags of tscprof --help apply too. Without -e, --all is implied.");
}

static struct error *parse(char **argv)
{
	struct option_syntax syntax = { .take_operand = take_command };

	for (size_t i = 0; i < COUNT_OF(own_rows); i++)
		ARRAY_ADD(&syntax.rows, &own_rows[i]);
	for (size_t i = 0; i < COUNT_OF(shared_rows); i++)
		ARRAY_ADD(&syntax.rows, shared_rows[i]);

	size_t rows = syntax.rows.count;
	struct error *error = launch_options_parse_settings(&syntax, argv, recording.settings);

	if (!error && recording.wants_help)
		print_help(&syntax, rows);
	ARRAY_FREE(&syntax.rows);
	if (error || recording.wants_help)
		return error;
	if (request.operands.count != SIDE_COUNT)
		return error_create(
			"compare needs two commands, each as one argument: tscprof compare './old input' './new input'");
	if (fixed_runs > MOST_RUNS)
		return error_create("--runs: at most %d can be compared", MOST_RUNS);
	for (enum side side = 0; side < SIDE_COUNT; side++)
		trial.commands[side] = request.operands.items[side];
	return NULL;
}

static struct error *settle_recording(void)
{
	CLEANUP(launch_settings_deinit) struct launch_settings settings = { 0 };
	CLEANUP(selection_deinit) struct selection selection = { 0 };
	char **overlap = &recording.settings[SETTING_ID_overlap];

	*overlap = *overlap ?: memory_copy_string("yes");

	struct error *error = environment_settle(&recording, &settings);

	if (error)
		return error;
	if (settings.values.paused)
		return error_create("compare cannot start its runs paused");
	selection_add(&selection, settings.values.symbols);
	has_patterns = selection.list.selects || *settings.values.args;
	trial.selects_all = !has_patterns && !recording.settings[SETTING_ID_all];
	return NULL;
}

static struct error *look(struct comparison *comparison)
{
	comparison_deinit(comparison);
	*comparison = (struct comparison){
		.metrics = metrics,
		.metric_count = USUAL_METRIC_COUNT,
		.options = request.profile,
		.judges_totals = true,
		.is_broken = trial_is_broken(&trial),
		.passes_over_minor = !has_patterns,
		.looks = fixed_runs ? 0 : LOOK_COUNT,
	};
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		ARRAY_EACH(path, &trial.traces[KIND_RECORDED][side])
			ARRAY_ADD(&comparison->paths[side], *path);
		for (size_t i = 0; trial.pairs[KIND_NATIVE] && i < trial.pairs[KIND_RECORDED]; i++)
			ARRAY_ADD(&comparison->native_paths[side],
				  trial.traces[KIND_NATIVE][side].items[i]);
	}
	return comparison_run(comparison);
}

static bool must_stop(void)
{
	return trial_is_broken(&trial) || trial_is_interrupted();
}

/* A log gets a line for each pair. A terminal gets one line, which is written over. */
static struct error *run_pair(enum run_kind kind, int *exit_status)
{
	AUTO_PROGRESS struct progress progress = { 0 };

	if (must_stop())
		return NULL;
	if (!warnings_are_dropped)
		progress_announce(&progress,
				  words_format("tscprof: %srun %zu of %s%zu a side",
					       kind == KIND_NATIVE ? "native " : "",
					       trial.pairs[kind] + 1, fixed_runs ? "" : "at most ",
					       fixed_runs ?: runs_at_look[LOOK_COUNT - 1])
					  .text);
	return trial_run_pair(&trial, kind, exit_status);
}

/* Even counting such calls changes how they overlap, and adds an unknown part to the run. */
static bool has_dense_calls(const struct comparison *comparison)
{
	INTERN_EACH(const struct compared_function, function, &comparison->functions)
		if (function->is_estimate ||
		    (function->is_bound &&
		     fmax(function->calls[SIDE_BASE], function->calls[SIDE_NEW]) >= DENSE_CALLS))
			return true;
	return false;
}

/* The first pair decides whether there are native runs too. */
static struct error *run_first(struct comparison *comparison, int *exit_status)
{
	struct error *error = run_pair(KIND_RECORDED, exit_status);

	if (!error && !trial.pairs[KIND_RECORDED])
		return error_create("interrupted before both commands had run");
	if (error || (error = look(comparison)))
		return error;
	return has_dense_calls(comparison) ? run_pair(KIND_NATIVE, exit_status) : NULL;
}

/* The native pair goes first, so that wherever this stops, each recorded pair has its own. */
static struct error *run_until(size_t pairs, int *exit_status)
{
	struct error *error = NULL;

	while (!error && trial.pairs[KIND_RECORDED] < pairs && !must_stop()) {
		if (trial.pairs[KIND_NATIVE])
			error = run_pair(KIND_NATIVE, exit_status);
		error = error ?: run_pair(KIND_RECORDED, exit_status);
	}
	return error;
}

/* More runs would bring no verdict, or none that could let the gate pass. */
static bool is_futile(const struct comparison *comparison)
{
	if (comparison->program.ending_difference)
		return trial.pairs[KIND_RECORDED] >= RUNS_TO_BLAME_CHILD;
	return !isnan(gate.limit) && has_patterns && !comparison->functions.items.count;
}

static struct error *run_until_clear(struct comparison *comparison, int *exit_status)
{
	struct error *error = run_first(comparison, exit_status);

	for (size_t i = 0; i < LOOK_COUNT && !error; i++) {
		error = run_until(fixed_runs ?: runs_at_look[i], exit_status) ?: look(comparison);
		if (error || fixed_runs || must_stop() || is_futile(comparison) ||
		    gate_is_clear(&gate, comparison))
			break;
	}
	return error;
}

static struct error *apply_gate(const struct comparison *comparison)
{
	/* Runs that were broken off can say what they have found, but nothing may pass on that. */
	if (trial_is_interrupted()) {
		launcher_say("interrupted after %s a side",
			     words_count(trial.pairs[KIND_RECORDED], "run").text);
		gate.limit = NAN;
	}
	if (isnan(gate.limit))
		return NULL;
	gate_apply(&gate, comparison);
	if (!has_patterns || comparison->judged || gate.reasons.count)
		return NULL;
	return gate_refuse_empty(&gate, comparison);
}

static size_t rows_to_show(const struct comparison *comparison)
{
	if (request.view.top || request.format != &format_text)
		return request.view.top;
	return comparison->notable && comparison->notable < USUAL_ROWS ? comparison->notable
								       : USUAL_ROWS;
}

static struct error *conclude(struct comparison *comparison, int *exit_status)
{
	struct document document;

	trial_tell_failures(&trial);

	struct error *error = apply_gate(comparison);

	if (error)
		return error;
	if (!sampling_is_allowed())
		ARRAY_ADD(
			&comparison->warnings,
			memory_copy_string(
				"instructions cannot be sampled here, so the cost of short functions is only bounded; `tscprof --annotate` says why"));
	if (request.wants_page)
		return html_print_comparison(comparison, &gate, trial.commands, request.view.top,
					     exit_status);
	document_begin(&document, request.format, stdout, comparison->unit);
	diff_view_print(comparison, rows_to_show(comparison), &document);
	*exit_status = gate_print(&gate, &document);
	return document_end(&document, comparison->warnings.items, comparison->warnings.count);
}

static struct error *compare(struct comparison *comparison, int *exit_status)
{
	struct error *error = settle_recording() ?: trial_begin(&trial);

	if (error)
		return error;
	binary_forbid_fetching();
	return run_until_clear(comparison, exit_status) ?: conclude(comparison, exit_status);
}

struct error *compare_run(char **argv, int *exit_status)
{
	struct comparison comparison = { 0 };
	struct error *error = parse(argv);

	if (!error && !recording.wants_help)
		error = compare(&comparison, exit_status);
	/* The signal ends this process before main() could say it. */
	if (error && trial_is_interrupted())
		launcher_say("%s", error->message);
	comparison_deinit(&comparison);
	gate_deinit(&gate);
	launch_options_deinit(&recording);
	trial_end(&trial);
	return error;
}
