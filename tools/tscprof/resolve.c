#include "tscprof/resolve.h"
#include "base/directory.h"
#include "base/map.h"
#include "base/words.h"
#include "profile/selection.h"
#include "shared/select/names_file.h"
#include "shared/select/system_path.h"
#include "shared/select/value_spec.h"
#include "shared/text/span.h"
#include "symbols/binary.h"
#include "symbols/signature.h"
#include "symbols/symbol_file.h"
#include "tscprof/commands.h"
#include "tscprof/resolve_values.h"
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/wait.h>

/* The members that one pattern has gained, as text. */
struct members {
	FILE *stream;
	char *text;
	size_t bytes;
	bool has_source; /* Some function comes from its source file, whatever its name. */
};

struct resolution {
	const char *directory;
	const char *symbols;
	const char *args; /* NULL unless it needs looking up */
	bool has_all;
	bool is_attaching; /* A process that is attached to does not know the directory. */
	bool may_fetch;
	struct selection selection;
	struct members *members;	/* for each pattern */
	struct word_list without_lines; /* the user's files that have no usable debug information */
};

static FILE *create_file(const struct resolution *resolution, const void *key, size_t key_bytes)
{
	char buffer[PATH_MAX];
	struct text path = text_over(buffer, sizeof(buffer));

	names_file_add_path(&path, resolution->directory, key, key_bytes);
	return fopen(buffer, "we");
}

/* A file that is cut short would select less than was asked for, so the whole attempt then fails.
 */
static void finish_file(FILE *file)
{
	if (!file || ferror(file) || fclose(file))
		_exit(errno ?: EIO);
}

static void print_quoted(FILE *out, struct span text)
{
	for (; !span_is_empty(text); text.at++) {
		if (!ascii_is_word(*text.at))
			fputc('\\', out);
		fputc(*text.at, out);
	}
}

static void add_member(struct members *members, struct span name, const char *path)
{
	fputs("," PATTERN_MEMBER, members->stream);
	print_quoted(members->stream, name);
	if (!path)
		return;

	/* A library may be loaded under a shorter version than its file has. */
	const char *file = basename(path);
	const char *version = strstr(file, ".so.");

	fputc('@', members->stream);
	print_quoted(members->stream,
		     version ? (struct span){ file, version + strlen(".so") } : span_of(file));
}

static struct span stem_of(const struct code_symbol *symbol)
{
	return span_over(symbol->name, pattern_symbol_bytes(symbol->name));
}

static uint64_t key_of(struct span name)
{
	return text_hash(TEXT_HASH_SEED, name.at, span_bytes(name)) | 1;
}

/* A mangled name means the same function in every object, so these members name none. */
static void add_by_signature(struct members *members, const struct pattern *pattern,
			     struct binary *binary, const char *path)
{
	ARRAY_EACH(symbol, binary_symbols(binary))
		if (pattern_matches(pattern, symbol->name, path) &&
		    signature_matches(pattern, symbol->name) == pattern->excludes)
			add_member(members, stem_of(symbol), NULL);
}

/* A function with a namesake in another file can only be told from it by its address. */
static void add_by_source(struct members *members, const struct pattern *pattern,
			  struct binary *binary, const char *path)
{
	AUTO_ARRAY code_symbol_array chosen = { 0 };
	AUTO_MAP struct map others = { 0 };

	ARRAY_EACH(symbol, binary_symbols(binary)) {
		const char *source = binary_source_of(binary, symbol->start);

		members->has_source |= source && pattern_matches_object(pattern, source);
		if (selection_matches_source(pattern, symbol->name, source) &&
		    !code_symbol_is_cold(symbol))
			ARRAY_ADD(&chosen, *symbol);
		else
			map_set(&others, key_of(stem_of(symbol)), true);
	}
	ARRAY_EACH(symbol, &chosen) {
		struct words address = words_format("%#" PRIx64, symbol->start);
		bool is_shared = map_get(&others, key_of(stem_of(symbol)));

		add_member(members, is_shared ? span_of(address.text) : stem_of(symbol), path);
	}
}

static bool any_pattern(const struct pattern_list *list, bool (*holds)(const struct pattern *))
{
	for (size_t i = 0; i < list->count; i++)
		if (holds(&list->patterns[i]))
			return true;
	return false;
}

static bool is_patched(const struct pattern_list *list, const char *path, bool is_executable)
{
	for (const struct pattern *at = list->patterns; at < list->patterns + list->count; at++)
		if (!at->excludes && (at->is_source || pattern_matches_object(at, path)) &&
		    pattern_asks_for_patch(at, path, is_executable))
			return true;
	return false;
}

static void examine(struct resolution *resolution, const char *path, bool is_executable)
{
	const struct pattern_list *list = &resolution->selection.list;
	bool needs_table = !resolution->is_attaching && is_patched(list, path, is_executable) &&
			   (resolution->may_fetch || binary_file_has_mini_debug_info(path));
	struct binary *binary = needs_table || any_pattern(list, pattern_takes_members)
					? binary_open(path, NULL, &(enum binary_state){ 0 })
					: NULL;

	if (!binary)
		return;
	if (needs_table && binary_has_symbol_table(binary)) {
		FILE *file = create_file(resolution, binary_identity(binary),
					 sizeof(struct trace_file_identity));

		if (file)
			symbol_file_write(binary, file);
		finish_file(file);
	}
	for (size_t i = 0; i < list->count; i++)
		if (pattern_takes_members(&list->patterns[i]))
			(list->patterns[i].is_source ? add_by_source : add_by_signature)(
				&resolution->members[i], &list->patterns[i], binary, path);
	if (resolution->selection.has_sources &&
	    (is_executable || (!resolution->is_attaching && !path_is_system(path))) &&
	    (!binary_has_debug_info(binary) || binary_debug_fault(binary)))
		word_list_add(&resolution->without_lines, "%s %s", basename(path),
			      binary_debug_fault(binary) ?: "has no debug information");
	binary_close(binary);
}

static void write_list(struct resolution *resolution)
{
	const struct pattern_list *list = &resolution->selection.list;
	AUTO_FREE char *without_lines = word_list_take(&resolution->without_lines);
	FILE *file = create_file(resolution, resolution->symbols, strlen(resolution->symbols));

	/* The preload adds the pattern of --all itself. */
	for (size_t i = 0; file && i < list->count - resolution->has_all; i++) {
		const struct pattern *pattern = &list->patterns[i];
		struct members *members = &resolution->members[i];

		fflush(members->stream);
		fprintf(file, "%s%.*s%s", i ? "," : "", (int)pattern->text_bytes, pattern->text,
			pattern->is_source && !members->bytes ? "," PATTERN_MEMBER : members->text);
		if (pattern->is_source && !members->has_source)
			launcher_say(
				"no function of the program or its libraries comes from %.*s%s%s",
				(int)pattern->library_bytes, pattern->library,
				*without_lines ? "; " : "", without_lines);
	}
	finish_file(file);
}

static _Noreturn void resolve(struct resolution *resolution, struct file_owners owners)
{
	const struct pattern_list *list = &resolution->selection.list;
	string_array paths = { 0 };

	if (!resolution->may_fetch)
		binary_forbid_fetching();
	resolution->members = memory_zeroed(list->count, sizeof(*resolution->members));
	for (struct members *at = resolution->members; at < resolution->members + list->count; at++)
		at->stream = memory_check(open_memstream(&at->text, &at->bytes));
	loaded_files_find(owners, list, &paths);
	ARRAY_EACH(path, &paths)
		examine(resolution, *path, path == paths.items);
	if (any_pattern(list, pattern_takes_members))
		write_list(resolution);
	if (resolution->args) {
		FILE *file = create_file(resolution, resolution->args, strlen(resolution->args));

		if (file)
			resolve_values(resolution->args, &paths, file);
		finish_file(file);
	}
	_exit(0);
}

/*
 * A process of its own keeps the program's environment as it was, and the launcher small. Returns 0
 * or an errno value.
 */
static int resolve_apart(struct resolution *resolution, struct file_owners owners)
{
	sighandler_t inherited = signal(SIGCHLD, SIG_DFL);
	int status = 0;
	pid_t pid = fork();

	if (!pid)
		resolve(resolution, owners);

	int failure = pid < 0 || TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0 ? errno
		      : WIFEXITED(status) ? WEXITSTATUS(status)
					  : ECANCELED;

	signal(SIGCHLD, inherited);
	return failure;
}

static bool may_need_help(const struct pattern *pattern)
{
	return pattern_takes_members(pattern) ||
	       (!pattern->excludes && pattern_asks_for_patch(pattern, "", true));
}

/* Makes the directory, unless that has been done. Returns 0 or an errno value. */
static int resolve_if_needed(struct resolution resolution, struct file_owners owners,
			     char *directory, bool *is_made)
{
	resolution.directory = directory;
	resolution.is_attaching = !owners.program;
	selection_add(&resolution.selection, resolution.symbols);
	if (resolution.has_all)
		selection_add(&resolution.selection, PATTERN_ALL);

	const struct pattern_list *list = &resolution.selection.list;
	int failure = 0;

	if (any_pattern(list, may_need_help) || resolution.args) {
		*is_made = *is_made || mkdtemp(directory);
		failure = *is_made ? resolve_apart(&resolution, owners) : errno;
	}
	if (failure && (any_pattern(list, pattern_takes_members) ||
			(resolution.args && value_spec_has_names(resolution.args))))
		launcher_say("cannot look up names in %s: %s", directory, strerror(failure));
	selection_deinit(&resolution.selection);
	return failure;
}

char *resolve_names(struct file_owners owners, const struct settings *settings, bool may_fetch)
{
	struct resolution timed = {
		.symbols = settings->symbols,
		.args = resolve_values_is_needed(settings->args) ? settings->args : NULL,
		.has_all = settings->all,
		.may_fetch = may_fetch,
	};
	struct resolution stacks = { .symbols = settings->stacks, .may_fetch = may_fetch };
	const char *temporary = directory_temporary();
	char *directory =
		memory_format("%s/tscprof-names-XXXXXX", *temporary == '/' ? temporary : P_tmpdir);
	bool is_made = false;

	unsetenv(SETTINGS_RUN_NAMES_VARIABLE);

	int failure = resolve_if_needed(timed, owners, directory, &is_made)
			      ?: resolve_if_needed(stacks, owners, directory, &is_made);

	if (!is_made)
		free(TAKE(directory));
	/* Only a directory that holds something fails to go in this way. */
	else if (failure || !rmdir(directory) || errno == ENOENT)
		resolve_remove(&directory);
	else if (setenv(SETTINGS_RUN_NAMES_VARIABLE, directory, true))
		memory_exhausted();
	return directory;
}

void resolve_remove(char **directory)
{
	AUTO_FREE char *path = TAKE(*directory);

	if (path)
		directory_remove(path);
}
