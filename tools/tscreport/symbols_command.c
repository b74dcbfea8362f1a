#include "diagnosis/coverage.h"
#include "symbols/demangle.h"
#include "tscreport/command.h"

static const struct column columns[] = {
	COLUMN("pattern", "PATTERN", STYLE_TEXT, 0), COLUMN("name", "FUNCTION", STYLE_TEXT, 0),
	COLUMN("object", "OBJECT", STYLE_TEXT, 1),   COLUMN("status", "STATUS", STYLE_TEXT, 0),
	COLUMN("calls", "CALLS", STYLE_COUNT, 0),    COLUMN("note", "NOTE", STYLE_SENTENCE, 0),
};

static int compare_entries(const void *left_entry, const void *right_entry)
{
	const struct coverage_entry *left = *(struct coverage_entry *const *)left_entry;
	const struct coverage_entry *right = *(struct coverage_entry *const *)right_entry;

	return COMPARE(left->reach, right->reach) ?:
	       COMPARE(right->calls, left->calls) ?: strcmp(left->symbol, right->symbol);
}

static void print_entry(const struct coverage_entry *entry, const char *unseen_time,
			struct document *document)
{
	AUTO_FREE char *demangled =
		entry->symbol && !entry->is_region ? demangle(entry->symbol) : NULL;
	AUTO_FREE char *remark = coverage_explain(entry);
	const char *name = demangled ? demangled : entry->symbol;
	const char *no_pattern = entry->is_region ? "(region)" : "(default)";
	bool is_text = request.format == &format_text;
	bool is_in_doubt = unseen_time && entry->reach == REACH_NEVER_CALLED;

	if (!coverage_entry_is_in(entry, &request.selection))
		return;
	if (is_in_doubt)
		words_append(&remark, "%scalls %s are unknown", remark ? "; " : "", unseen_time);
	document_row(document,
		     (struct datum[COUNT_OF(columns)]){
			     datum_text(entry->pattern || !is_text ? entry->pattern : no_pattern),
			     datum_text(name),
			     datum_text(entry->object ? entry->object->name : NULL),
			     datum_text(is_in_doubt && is_text ? "no call seen"
							       : reach_names[entry->reach]),
			     datum_count(entry->calls),
			     datum_text(remark || !is_text ? remark : ""),
		     });
}

static void warn_of_cut_lists(struct profile *profile)
{
	ARRAY_EACH(run, &profile->runs) {
		if (run->losses[LOSS_FINDINGS]) {
			profile_warn(
				profile,
				"a glob matched more names than a trace lists, so some that were never called are left out");
			return;
		}
	}
}

/* What slots cannot reach leaves no finding where no symbols were read. */
static void warn_of_unread_symbols(struct profile *profile)
{
	ARRAY_EACH(run, &profile->runs) {
		if (run->flags & RUN_DEFAULT_SELECTION) {
			profile_warn(
				profile,
				"the default selection leaves out the program's own functions; name them, or record with --all");
			return;
		}
	}
}

static struct error *run(void)
{
	AUTO_PROFILE struct profile *profile = NULL;
	AUTO_COVERAGE struct coverage coverage = { 0 };
	struct document document;

	/* Here -e also selects names that were never called, which the profile would warn of. */
	request.profile.selection = NULL;

	struct error *error = request_load(&profile);

	if (error)
		return error;
	warn_of_cut_lists(profile);
	warn_of_unread_symbols(profile);
	coverage_init(&coverage, &profile->registry, true);
	request_begin_document(profile, &document);
	document_begin_table(&document,
			     (struct table){ "symbols", columns, COUNT_OF(columns), false });
	INTERN_EACH(struct coverage_pattern, pattern, &coverage.patterns) {
		ARRAY_SORT(&pattern->entries, compare_entries);
		ARRAY_EACH(entry, &pattern->entries)
			print_entry(*entry, profile_unseen_time(profile), &document);
	}
	document_end_table(&document);
	return request_end_document(profile, &document);
}

const struct command command_symbols = {
	.name = "symbols",
	.operands = "[TRACE...]",
	.summary = "Show what became of each pattern, and why a function was not timed",
	.options = (const struct option_row *const[]){ &option_select, &option_format, NULL },
	.run = run,
};
