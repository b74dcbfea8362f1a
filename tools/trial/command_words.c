/* wordexp() would expand variables and globs, and buildargv() drops backslashes within quotes. */
#include "trial/command_words.h"
#include "base/memory.h"
#include "table/document.h"
#include <string.h>

#define BLANKS " \t\r\n"
#define OPERATORS "|&;<>"
#define ESCAPED_IN_DOUBLE_QUOTES "\"\\$`"
#define VARIABLE_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

static bool is_escape(const char *at, char quote)
{
	return at[0] == '\\' && at[1] &&
	       (!quote || (quote == '"' && strchr(ESCAPED_IN_DOUBLE_QUOTES, at[1])));
}

/* Returns where the word ends, or NULL if a quote is left open. */
static const char *read_word(const char *at, char *word, bool *has_operator)
{
	char quote = 0;

	for (; *at && (quote || !strchr(BLANKS, *at)); at++) {
		if (is_escape(at, quote)) {
			*word++ = *++at;
		} else if (*at == quote) {
			quote = 0;
		} else if (!quote && (*at == '"' || *at == '\'')) {
			quote = *at;
		} else {
			*has_operator |= !quote && strchr(OPERATORS, *at);
			*word++ = *at;
		}
	}
	*word = '\0';
	return quote ? NULL : at;
}

struct error *command_words_split(const char *command, string_array *words)
{
	AUTO_FREE char *word = memory_copy_string(command);
	bool has_operator = false;

	for (const char *at = command; *(at += strspn(at, BLANKS));) {
		if (!(at = read_word(at, word, &has_operator)))
			return error_create("a quote is left open in: %s", command);
		ARRAY_ADD(words, memory_copy_string(word));
	}
	if (!words->count)
		return error_create("a command is empty");
	if (words->items[0][strspn(words->items[0], VARIABLE_LETTERS)] == '=')
		return error_create("there is no shell to set a variable; write 'env %s'", command);
	if (has_operator)
		print_diagnostic(
			"there is no shell, so without sh -c, pipes and redirections are plain arguments",
			command);
	return NULL;
}
