#include "diagnosis/warnings.h"
#include "profile/ending.h"
#include "shared/format/value_type.h"
#include <math.h>

#define STANDARD_ERRORS 2
#define TOLERATED_ERROR 0.25
#define TOLERATED_SHARE_OF_RUN 0.025

/* Points out totals that sampling has estimated from too few of the calls that matter. */
static void warn_of_rough_estimates(struct profile *profile)
{
	struct word_list names = { 0 };

	/* Stacks and the parts of a split row have fewer samples than the totals judged here. */
	if (profile->options.by.count || profile->options.tree_split)
		return;
	ROW_EACH(row, &profile->rows) {
		double total = row->statistics.total;
		double error = STANDARD_ERRORS * sqrt(row->figures.total_variance);

		if (error > TOLERATED_ERROR * total &&
		    error > TOLERATED_SHARE_OF_RUN * profile->active_time)
			word_list_add(&names, "%s (±%.0f%%)", row->function->name,
				      100 * error / total);
	}
	profile_warn_of_list(
		profile,
		profile->runs.items[0].flags & RUN_OVERLAP
			? "a few slow samples decide these totals; run for longer"
			: "a few slow samples decide these totals; name the functions exactly, lower TSCPROF_SAMPLE or run for longer",
		&names);
}

static bool may_hold_rubbish(const struct row *row)
{
	const struct value_figures *values = &row->figures.values;

	return !value_is_tuple(row->definition->value_source) &&
	       !value_bytes(row->definition->value_source) && values->calls > 0 &&
	       (values->min < INT32_MIN || values->max > INT32_MAX);
}

/* Points out recorded values that may not be what the program passed. */
static void warn_of_wide_values(struct profile *profile)
{
	AUTO_MAP struct map named = { 0 };
	struct word_list names = { 0 };

	if (!split_keys_have(&profile->options.by, &split_by_value))
		return;
	ROW_EACH(row, &profile->rows) {
		if (may_hold_rubbish(row) && !map_get(&named, row->function->number)) {
			map_set(&named, row->function->number, true);
			word_list_add(&names, "%s", row->function->name);
		}
	}
	profile_warn_of_list(
		profile,
		"values too large for an int; give their type in TSCPROF_ARGS, as in f:arg1/i32, f:arg1/i64 or f:arg1/ptr",
		&names);
}

static void warn_of_other_values(struct profile *profile)
{
	struct word_list names = { 0 };

	INTERN_EACH(const struct function, function, &profile->registry.functions)
		if (function->is_selected && function->has_other_values)
			word_list_add(&names, "%s", function->name);
	profile_warn_of_list(
		profile,
		"only the first and the costliest values have rows, and > marks a lower bound, since a value's earlier calls may be among the (other values)",
		&names);
}

/*
 * Leaves out calls that were open when the run ended, which the warning about its ending lists, and
 * calls of functions such as exit().
 */
static uint64_t abandoned_calls(const struct function *function, unsigned kind)
{
	uint64_t calls = function->untimed[kind];

	return calls > function->in_flight && !function_never_returns(function)
		       ? calls - function->in_flight
		       : 0;
}

static uint64_t untimed_calls(const struct function *function, unsigned kind)
{
	return function->untimed[kind];
}

static uint64_t unmatched_ends(const struct function *function, unsigned kind)
{
	(void)kind;
	return function->unmatched_ends;
}

static uint64_t cut_calls(const struct function *function, unsigned kind)
{
	(void)kind;
	return function->cut_calls;
}

static uint64_t wide_calls(const struct function *function, unsigned kind)
{
	(void)kind;
	return function->wide_calls;
}

static const struct oddity {
	uint64_t (*count)(const struct function *function, unsigned kind);
	unsigned kind; /* or a set of causes */
	const char *noun;
	const char *explanation;
} oddities[] = {
	{ abandoned_calls, CELL_UNFINISHED, "call",
	  "counted but not timed, having never returned (an exception, a longjmp, or a coroutine or region left open)" },
	{ untimed_calls, CELL_BACKWARDS, "call",
	  "counted but not timed, because the clock ran backwards (the cores' counters differ; try TSCPROF_CLOCK=monotonic)" },
	{ untimed_calls, CELL_UNSTAMPED, "call",
	  "counted but not timed, because a signal handler held up the probe" },
	{ unmatched_ends, 0, "unmatched region end", "ignored" },
	{ cut_calls, 0, "call",
	  "on deep call paths that were cut to bound the trace; each function and caller has its figures, but the tree shows these under (callers cut)" },
	{ wide_calls, 0, "call",
	  "kept in coarser steps to bound the trace, so their quantiles may be off by up to 12%" },
};

struct culprit {
	const char *name;
	uint64_t count;
};

static int compare_most_first(const void *left_culprit, const void *right_culprit)
{
	const struct culprit *left = left_culprit;
	const struct culprit *right = right_culprit;

	return COMPARE(right->count, left->count) ?: strcmp(left->name, right->name);
}

static void warn_of_oddity(struct profile *profile, const struct oddity *oddity)
{
	AUTO_ARRAY ARRAY(struct culprit) culprits = { 0 };
	struct word_list names = { 0 };
	uint64_t total = 0;
	bool is_partial = false; /* Nothing is known of how a skipped call ended. */

	INTERN_EACH(const struct function, function, &profile->registry.functions) {
		uint64_t count = function->is_selected ? oddity->count(function, oddity->kind) : 0;

		if (count)
			ARRAY_ADD(&culprits, (struct culprit){ function->name, count });
		total += count;
		is_partial |=
			count && oddity->kind == CELL_UNFINISHED && function->untimed[CELL_SKIPPED];
	}
	ARRAY_SORT(&culprits, compare_most_first);
	ARRAY_EACH(culprit, &culprits)
		word_list_add(&names, "%s (%s)", culprit->name, words_number(culprit->count).text);

	AUTO_FREE char *lead =
		memory_format("%s%s %s", is_partial ? "at least " : "",
			      words_count(total, oddity->noun).text, oddity->explanation);

	profile_warn_of_list(profile, lead, &names);
}

static const char *const cause_words[] = {
	"the trace or the profiler's memory was full",
	"the process has more call sites than the profiler has stubs",
	"the caller is generated code or lacks unwind information, or began in an earlier attach",
	"the function may read its return address, which timing would change",
	"the thread was inside the profiler, or has no thread storage of its own from glibc",
	"too many calls were open at once",
	"a thread has too many or too long call paths",
	"too many calls returned on another thread",
};
_Static_assert(1 << COUNT_OF(cause_words) == CAUSE_SETS, "one for each bit of enum trace_cause");

static uint64_t calls_with_causes(const struct function *function, unsigned causes)
{
	return function->causes == causes
		       ? function->untimed[CELL_NO_ROOM] + function->untimed[UNTIMED_UNLOGGED]
		       : 0;
}

static void warn_of_causes(struct profile *profile, unsigned causes)
{
	AUTO_FREE char *explanation = memory_copy_string("counted but not timed");
	const char *joint = ", because ";

	for (size_t i = 0; i < COUNT_OF(cause_words); i++) {
		if (causes & 1U << i) {
			words_append(&explanation, "%s%s", joint, cause_words[i]);
			joint = ", and in part because ";
		}
	}
	if (!causes)
		words_append(&explanation, ", for a cause that the trace does not record");
	warn_of_oddity(profile, &(struct oddity){ calls_with_causes, causes, "call", explanation });
}

static void warn_of_untimed_calls(struct profile *profile)
{
	bool is_said[CAUSE_SETS] = { false };

	INTERN_EACH(const struct function, function, &profile->registry.functions) {
		if (!is_said[function->causes])
			warn_of_causes(profile, function->causes);
		is_said[function->causes] = true;
	}
	for (size_t i = 0; i < COUNT_OF(oddities); i++)
		warn_of_oddity(profile, &oddities[i]);
}

/* A sum of rows may differ this much from its whole by rounding and estimation. */
#define TOLERATED_OVERLAP 1.01

struct row_sums {
	const struct function *function;
	double totals;
	double outermost;
	double selves;
	bool is_recursive;
};

/* The row of a recursion's inner calls has their time, which the outer calls' row has too. */
static void warn_of_overlapping_rows(struct profile *profile)
{
	CLEANUP(intern_deinit) struct intern_table functions = { 0 };
	struct word_list names = { 0 };

	if (!split_keys_divide_threads(&profile->options.by))
		return;
	ROW_EACH(row, &profile->rows) {
		struct row_sums *sums = INTERN(
			&functions, &(struct row_sums){ .function = row->function }, totals, NULL);

		if (row->figures.outermost_sum < row->figures.sum)
			sums->is_recursive = true;
		sums->totals += fmax(row->statistics.total, 0);
		sums->outermost += row->figures.outermost_sum;
		sums->selves += fmax(row->statistics.self, 0);
	}
	INTERN_EACH(const struct row_sums, sums, &functions)
		if (sums->is_recursive &&
		    sums->totals > TOLERATED_OVERLAP * fmax(sums->outermost, sums->selves))
			word_list_add(&names, "%s", sums->function->name);
	profile_warn_of_list(
		profile,
		"these call themselves, so their rows lie inside one another; add up `self`, not `total`",
		&names);
}

void warn_of_binaries(struct profile *profile)
{
	struct word_list rebuilt = { 0 };
	struct word_list missing = { 0 };

	INTERN_EACH(const struct object, object, &profile->registry.objects)
		if (object->was_opened && object->state != BINARY_FOUND)
			word_list_add(object->state == BINARY_REBUILT ? &rebuilt : &missing, "%s",
				      object->path);
	profile_warn_of_list(profile, "rebuilt or changed since the recording, so shown by offset",
			     &rebuilt);
	profile_warn_of_list(profile, "not readable on this machine, so shown by offset", &missing);
	INTERN_EACH(const struct object, object, &profile->registry.objects)
		if (object->binary && binary_debug_fault(object->binary))
			profile_warn(profile, "%s %s", object->name,
				     binary_debug_fault(object->binary));
}

static void warn_of_cut_stacks(struct profile *profile)
{
	struct word_list names = { 0 };

	INTERN_EACH(const struct function, function, &profile->registry.functions)
		if (function->is_selected && function->cut_stack_calls)
			word_list_add(&names, "%s (%s)", function->name,
				      words_count(function->cut_stack_calls, "call").text);
	profile_warn_of_list(
		profile,
		"some stacks end in " LABEL_CUT
		", where code had no unwind rules, a stack was too deep, or the trace's budget ran out",
		&names);
}

static bool is_split_in_vain(const struct profile *profile, const struct split *split)
{
	int key = split_keys_find(&profile->options.by, split);

	if (key < 0)
		return false;
	ROW_EACH(row, &profile->rows)
		if (row->parts.of[key].kind || row->parts.of[key].subject)
			return false;
	return true;
}

static void warn_of_empty_views(struct profile *profile)
{
	const struct selection *selection = profile->options.selection;

	if (!row_table_count(&profile->rows)) {
		if (profile->calls && selection && selection->text &&
		    !profile_has_selected_calls(profile))
			profile_warn(profile,
				     "-e '%s' matches none of the functions that were called",
				     selection->text);
	} else if (is_split_in_vain(profile, &split_by_value)) {
		profile_warn(
			profile,
			"no values were recorded; record some with, for example, TSCPROF_ARGS=memcpy:arg3");
	} else if (is_split_in_vain(profile, &split_by_stack)) {
		profile_warn(
			profile,
			"only the slowest calls have stacks; record the others' with, for example, TSCPROF_STACKS=malloc");
	} else if (is_split_in_vain(profile, &split_by_rank)) {
		profile_warn(
			profile,
			"no ranks were recorded: the program did not run under a parallel launcher");
	}
}

void warn_of_everything(struct profile *profile)
{
	static void (*const checks[])(struct profile * profile) = {
		warn_of_runs,	       warn_of_mixed_runs,
		warn_of_untimed_calls, warn_of_patterns,
		warn_of_binaries,      warn_of_empty_views,
		warn_of_wide_values,   warn_of_rough_estimates,
		warn_of_counters,      warn_of_overlapping_rows,
		warn_of_other_values,  warn_of_time,
		warn_of_cut_stacks,
	};

	for (size_t i = 0; i < COUNT_OF(checks); i++)
		checks[i](profile);
}
