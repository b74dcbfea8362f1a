/* Warns of missed calls: one by one for exact names, and in sum for a glob or the default. */
#include "diagnosis/coverage.h"
#include "diagnosis/warnings.h"
#include "shared/select/system_path.h"
#include "shared/select/value_spec.h"
#include "symbols/abbreviate.h"
#include "symbols/demangle.h"

#define MAX_SENTENCES 12

struct verdicts {
	struct profile *profile;
	unsigned sentences;
	struct word_list never_called;
	struct word_list unsaid;
};

static void say(struct verdicts *verdicts, const struct coverage_pattern *pattern, char *sentence)
{
	if (verdicts->sentences++ < MAX_SENTENCES)
		profile_warn(verdicts->profile, "%s", sentence);
	else
		word_list_add(&verdicts->unsaid, "'%s'",
			      pattern->text ? pattern->text : "the default");
	free(sentence);
}

/* An export that nobody imports, or a variable, is no missed call. */
static bool hides_calls(const struct coverage_entry *entry)
{
	return entry->obstacle != FINDING_WRAPPED && entry->obstacle != FINDING_DEFINED &&
	       entry->obstacle != FINDING_DATA;
}

/* The function is then most likely in that program, and not hidden in those that started it. */
static bool has_lost_program(const struct profile *profile)
{
	ARRAY_EACH(run, &profile->runs) {
		ARRAY_EACH(program, &run->unrecorded)
			if (program->flags &
			    (LAUNCH_NO_VARIABLES | LAUNCH_NO_LIBRARY | LAUNCH_NO_ACCESS))
				return true;
		if (run->missing_annexes)
			return true;
	}
	return false;
}

static void say_of_entry(struct verdicts *verdicts, const struct coverage_pattern *pattern,
			 const struct coverage_entry *entry)
{
	static const char *const states[] = {
		[REACH_TIMED] = "may have more calls than were counted:",
		[REACH_NEVER_CALLED] = "was never called, as far as can be seen:",
		[REACH_UNREACHABLE] = "is defined but not reachable:",
		[REACH_NOT_FOUND] = "matched no function;",
	};
	const bool may_be_elsewhere = entry->absent && has_lost_program(verdicts->profile);
	AUTO_FREE char *why = may_be_elsewhere ? coverage_explain_pattern(entry->absent)
					       : coverage_explain(entry);
	const char *state =
		entry->obstacle == FINDING_SHARED ? "is not counted alone:" : states[entry->reach];
	/* What is true of one overload is not true of the others. */
	AUTO_FREE char *name =
		entry->symbol && pattern->entries.count > 1 ? demangle(entry->symbol) : NULL;

	if (state == states[REACH_NEVER_CALLED] && profile_unseen_time(verdicts->profile))
		state = "began no call while it was recorded, as far as can be seen:";

	say(verdicts, pattern,
	    why ? memory_format("'%s' %s %s", name ?: pattern->text, state, why)
		: memory_format("'%s' matched no function%s", pattern->text,
				may_be_elsewhere ? " in the programs that were recorded" : ""));
}

/* The compiler's start files put these in every object, and nobody who types a glob means them. */
static bool is_start_code(const char *symbol)
{
	static const char *const names[] = {
		"_start",
		"_init",
		"_fini",
		"frame_dummy",
		"register_tm_clones",
		"deregister_tm_clones",
		"__do_global_dtors_aux",
		"call_weak_fn",
	};

	return names_find(names, COUNT_OF(names), symbol) >= 0;
}

static void add_example(struct word_list *names, const char *symbol)
{
	AUTO_FREE char *name = word_list_is_full(names) ? NULL : demangle(symbol);
	AUTO_FREE char *shorter = abbreviate(name ? name : "", WITHOUT_ANY_ARGUMENTS);

	word_list_add(names, "%s", shorter);
}

static bool is_all(const char *pattern)
{
	return pattern && !strcmp(pattern, PATTERN_ALL);
}

static void say_of_many(struct verdicts *verdicts, const struct coverage_pattern *pattern)
{
	struct word_list names = { 0 };

	/* Those with calls come first, since their rows are the ones that may mislead. */
	for (int has_calls = 1; has_calls >= 0; has_calls--) {
		ARRAY_EACH(entry, &pattern->entries) {
			if (hides_calls(*entry) && ((*entry)->calls > 0) == has_calls &&
			    !is_start_code((*entry)->symbol) &&
			    coverage_entry_is_in(*entry, verdicts->profile->options.selection))
				add_example(&names, (*entry)->symbol);
		}
	}
	if (!names.count)
		return;

	size_t count = names.count;
	AUTO_FREE char *examples = word_list_take(&names);
	AUTO_FREE char *owner = !pattern->text ? memory_copy_string("in the default selection")
				: is_all(pattern->text)
					? memory_copy_string("under --all")
					: memory_format("matching '%s'", pattern->text);

	say(verdicts, pattern,
	    memory_format("calls may be missed for %s %s (%s); `tscreport symbols` says why",
			  words_count(count, "function").text, owner, examples));
}

/* Of equals, `printf` speaks for its pattern, and not `__printf_chk`. */
static bool speaks_better(const struct coverage_entry *entry, const struct coverage_entry *other)
{
	if (entry->reach != other->reach)
		return entry->reach < other->reach;
	return entry->symbol && other->symbol && strlen(entry->symbol) < strlen(other->symbol);
}

static void judge(struct verdicts *verdicts, const struct coverage_pattern *pattern)
{
	const struct coverage_entry *best = NULL;
	const struct coverage_entry *hidden = NULL;
	size_t hidden_count = 0;
	bool is_wanted = false;

	ARRAY_EACH(entry, &pattern->entries) {
		if (!best || speaks_better(*entry, best))
			best = *entry;
		/* The first line of a report speaks of the whole run, whatever is selected. */
		verdicts->profile->misses_calls |= hides_calls(*entry) &&
						   (*entry)->obstacle != FINDING_SHARED &&
						   !is_start_code((*entry)->symbol);
		if (!coverage_entry_is_in(*entry, verdicts->profile->options.selection))
			continue;
		is_wanted = true;
		if (hides_calls(*entry)) {
			hidden = *entry;
			hidden_count++;
		}
	}
	if (!is_wanted)
		return;
	if (hidden && (pattern->is_glob || hidden_count > 1))
		say_of_many(verdicts, pattern);
	else if (hidden)
		say_of_entry(verdicts, pattern, hidden);
	else if (pattern->text && best->reach >= REACH_UNREACHABLE)
		say_of_entry(verdicts, pattern, best);
	else if (pattern->text && best->reach == REACH_NEVER_CALLED)
		word_list_add(&verdicts->never_called, "'%s'", pattern->text);
}

static bool is_searched_by_all(const struct finding *finding)
{
	return finding->status == FINDING_NEAREST && finding->object && is_all(finding->pattern);
}

/* Whether `-e` may mean the functions of this object that have no names. */
static bool wants_nameless(const struct profile *profile, const struct object *object)
{
	return !row_table_count(&profile->rows) ||
	       selection_includes(profile->options.selection, "?", "?", object->path);
}

/* The system's programs are always stripped, which is no news if they only start the user's. */
static void warn_of_stripped_objects(struct profile *profile)
{
	struct word_list names = { 0 };
	bool has_own_program = false;

	INTERN_EACH(const struct finding, finding, &profile->registry.findings)
		has_own_program |=
			is_searched_by_all(finding) && !path_is_system(finding->object->path);
	INTERN_EACH(const struct finding, finding, &profile->registry.findings)
		if (is_searched_by_all(finding) && !strcmp(finding->detail, NEAREST_STRIPPED) &&
		    !(has_own_program && path_is_system(finding->object->path)) &&
		    wants_nameless(profile, finding->object))
			word_list_add(&names, "%s", finding->object->name);
	profile_warn_of_list(
		profile,
		"--all finds only the exports of a stripped file; install the debug file, or use an unstripped build, of",
		&names);
}

/* A pattern that found nothing at all says so itself. */
static void warn_of_stripped_matches(struct verdicts *verdicts,
				     const struct coverage_pattern *pattern)
{
	const struct finding *searched = pattern->searched;

	if (!pattern->text || !searched || strcmp(searched->detail, NEAREST_STRIPPED) != 0 ||
	    (pattern->text[0] != '@' && strncmp(pattern->text, "*@", strlen("*@")) != 0) ||
	    !pattern->entries.items[0]->symbol ||
	    !wants_nameless(verdicts->profile, searched->object))
		return;

	AUTO_FREE char *why = coverage_explain_stripped(searched->object);

	say(verdicts, pattern, memory_format("'%s' misses functions: %s", pattern->text, why));
}

static bool matches_a_call(const struct registry *registry, const struct pattern *pattern)
{
	INTERN_EACH(const struct definition, definition, &registry->definitions)
		if (definition->calls &&
		    pattern_matches(pattern, definition->symbol,
				    definition->object ? definition->object->path : NULL))
			return true;
	return false;
}

/* Under the default selection, `args` selects nothing, so its patterns get no verdict above. */
static void warn_of_idle_args(struct profile *profile)
{
	const struct run *run = &profile->runs.items[0];
	AUTO_FREE char *patterns = memory_zeroed(strlen(run->args) + 1, 1);
	struct selection selection = { 0 };
	struct word_list idle = { 0 };
	CLEANUP(intern_deinit) struct intern_table seen = { 0 };

	if (run->patterns->list.selects || run->flags & RUN_ONLY_SAMPLED)
		return;
	value_spec_patterns(run->args, patterns);
	selection_add(&selection, patterns);
	for (size_t i = 0; i < selection.list.count; i++) {
		const struct pattern *pattern = &selection.list.patterns[i];
		bool is_new;

		intern_item(&seen, pattern->text, pattern->text_bytes, pattern->text_bytes,
			    &is_new);
		if (is_new && !matches_a_call(&profile->registry, pattern) &&
		    selection_includes(profile->registry.selection, pattern->plain, pattern->plain,
				       NULL))
			word_list_add(&idle, "'%.*s'", (int)pattern->text_bytes, pattern->text);
	}
	selection_deinit(&selection);
	profile_warn_of_list(
		profile,
		"by default only the executable's calls into libraries are timed, so name these with -e to get their values",
		&idle);
}

void warn_of_patterns(struct profile *profile)
{
	AUTO_COVERAGE struct coverage coverage;
	struct verdicts verdicts = { .profile = profile };

	warn_of_stripped_objects(profile);
	coverage_init(&coverage, &profile->registry, false);
	ARRAY_EACH(pattern, &coverage.patterns.items) {
		judge(&verdicts, *pattern);
		warn_of_stripped_matches(&verdicts, *pattern);
	}
	profile_warn_of_list(profile, "`tscreport symbols` also explains what was missed of",
			     &verdicts.unsaid);

	const char *unseen = profile_unseen_time(profile);
	AUTO_FREE char *silence =
		unseen ? memory_format("no call was seen, and those that began %s are unknown",
				       unseen)
		       : NULL;

	profile_warn_of_list(profile, silence ?: "never called", &verdicts.never_called);
	warn_of_idle_args(profile);
}
