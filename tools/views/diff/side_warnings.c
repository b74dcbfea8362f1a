#include "views/diff/side_warnings.h"
#include "base/memory.h"
#include "base/words.h"
#include <ctype.h>
#include <string.h>

struct side_warning {
	const char *text;

	bool is_on[SIDE_COUNT];
};

struct warning_kind {
	const char *text;

	size_t first_run[SIDE_COUNT]; /* counted from 1 */
};

/* The words up to the first colon, without numbers and the units or nouns that follow them. */
static char *kind_of(const char *text)
{
	const char *end = strstr(text, ": ") ?: text + strlen(text);
	char *kind = memory_copy_string("");
	bool follows_number = false;

	for (const char *word = text; word < end; word += strspn(word, " ")) {
		int bytes = (int)strcspn(word, " ");
		bool is_number = isdigit((unsigned char)*word);

		if (!is_number && !follows_number)
			words_append(&kind, "%.*s ", bytes, word);
		follows_number = is_number;
		word += bytes;
	}
	return kind;
}

void side_warnings_add(struct side_warnings *all, enum side side, const char *text)
{
	AUTO_FREE char *kind_text = kind_of(text);
	struct warning_kind kind = { .text = intern_string(&all->strings, kind_text, SIZE_MAX) };
	struct side_warning warning = { .text = intern_string(&all->strings, text, SIZE_MAX) };
	size_t *first_run = &INTERN(&all->kinds, &kind, first_run, NULL)->first_run[side];

	*first_run = *first_run ?: all->ended_runs + 1;
	if (*first_run > all->ended_runs)
		INTERN(&all->warnings, &warning, is_on, NULL)->is_on[side] = true;
}

void side_warnings_end_run(struct side_warnings *all)
{
	all->ended_runs++;
}

void side_warnings_list(const struct side_warnings *all, string_array *lines)
{
	INTERN_EACH(const struct side_warning, warning, &all->warnings) {
		const char *side = !warning->is_on[SIDE_NEW]	? "base: "
				   : !warning->is_on[SIDE_BASE] ? "new: "
								: "";

		ARRAY_ADD(lines, memory_format("%s%s", side, warning->text));
	}
}

void side_warnings_deinit(struct side_warnings *all)
{
	intern_deinit(&all->warnings);
	intern_deinit(&all->kinds);
	intern_deinit(&all->strings);
}
