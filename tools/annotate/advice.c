#include "annotate/advice.h"
#include "shared/select/plain_name.h"
#include "shared/text/ascii.h"

static bool has_prefix(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

/* A pattern patches glibc only if it names the object. Returns NULL for any other file. */
static const char *glibc_object(const struct sampled_file *file)
{
	static const char *const objects[] = { "libc", "libm", "libpthread", "ld" };
	const char *name = basename(file->path);

	for (size_t i = 0; i < COUNT_OF(objects); i++) {
		if (!has_prefix(name, objects[i]))
			continue;

		const char *rest = name + strlen(objects[i]);

		if (has_prefix(rest, ".so") || has_prefix(rest, "-2.") ||
		    has_prefix(rest, "-linux"))
			return objects[i];
	}
	return NULL;
}

static bool is_go(const struct ranked *ranked)
{
	if (!strchr(ranked->symbol, '.'))
		return false;
	ARRAY_EACH(symbol, binary_symbols(ranked->file->binary))
		if (has_prefix(symbol->name, "runtime.goexit"))
			return true;
	return false;
}

static bool was_refused(const struct ranked *ranked, const struct profile *profile)
{
	const char *symbol = ranked->symbol ?: ranked->name;

	INTERN_EACH(const struct finding, finding, &profile->registry.findings) {
		/* A detail means that a patch was tried. */
		bool is_refusal = finding->status == FINDING_REFUSED ||
				  (finding->status == FINDING_INTERNAL_MISSED && *finding->detail);

		if (is_refusal && has_prefix(finding->symbol, symbol) &&
		    pattern_symbol_bytes(finding->symbol) == strlen(symbol))
			return true;
	}
	return false;
}

const char *advice_obstacle(const struct hot_function *function, const struct profile *profile)
{
	const struct ranked *ranked = function->ranked;
	const char *glibc = glibc_object(ranked->file);

	if (glibc && (!ranked->symbol || *ranked->symbol == '_' || !strcmp(glibc, "ld")))
		return "internal to glibc";
	if (ranked->symbol && is_go(ranked))
		return "Go code";
	return was_refused(ranked, profile) ? "cannot be patched" : NULL;
}

static bool selects_exactly(const char *pattern, const struct ranked *ranked)
{
	CLEANUP(selection_deinit) struct selection selection = { 0 };
	const struct pattern_list *list = &selection.list;

	selection_add(&selection, pattern);
	return list->count == 1 && list->selects &&
	       pattern_matches(list->patterns, ranked->symbol, ranked->file->path);
}

/* The kernel names a library's real file, whose version may be longer than it was loaded under. */
static char *pattern_of_address(const struct ranked *ranked)
{
	const char *file = basename(ranked->file->path);
	const char *end = strstr(file, ".so") ?: strchr(file, '\0');
	char *pattern = memory_format("%s@", ranked->name);

	for (; file < end; file++)
		words_append(&pattern, ascii_is_word(*file) || strchr("+-.", *file) ? "%c" : "\\%c",
			     *file);
	return pattern;
}

char *advice_pattern(const struct hot_function *function)
{
	const struct ranked *ranked = function->ranked;

	if (!ranked->symbol)
		return pattern_of_address(ranked);

	const char *glibc = glibc_object(ranked->file);
	char buffer[PLAIN_NAME_BYTES];
	struct text plain = text_over(buffer, sizeof(buffer));
	const char *names[] = { plain_name_of_symbol(span_of(ranked->symbol), &plain) ? buffer
										      : NULL,
				ranked->symbol };

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		AUTO_FREE char *pattern =
			names[i] ? memory_format("%s%s%s", names[i], glibc ? "@" : "", glibc ?: "")
				 : NULL;

		if (pattern && selects_exactly(pattern, ranked))
			return TAKE(pattern);
	}
	return NULL;
}

/* The report shows other bytes as escapes, which the shell reads back only within $'...'. */
static bool is_printable(char c)
{
	return c >= ' ' && c <= '~';
}

static void add_word(char **line, const char *word)
{
	bool is_bare = *word;
	bool is_plain = true;

	for (const char *at = word; *at; at++) {
		is_bare &= is_printable(*at) && *at != '$' &&
			   (ascii_is_word(*at) || strchr("%+,-./:=@", *at));
		is_plain &= is_printable(*at) && *at != '\'';
	}
	if (is_plain) {
		words_append(line, is_bare ? " %s" : " '%s'", word);
		return;
	}
	words_append(line, " $'");
	for (; *word; word++) {
		if (is_printable(*word))
			words_append(line, strchr("'\\", *word) ? "\\%c" : "%c", *word);
		else
			words_append(line, "\\%03o", (unsigned char)*word);
	}
	words_append(line, "'");
}

char *advice_command(const char *patterns, const string_array *command, uint32_t pid)
{
	char *line = memory_copy_string("tscprof -e");

	add_word(&line, patterns);
	if (pid) {
		words_append(&line, " -p %u", pid);
		return line;
	}
	words_append(&line, command->count ? " --" : " -- COMMAND");
	ARRAY_EACH(word, command)
		add_word(&line, *word);
	return line;
}
