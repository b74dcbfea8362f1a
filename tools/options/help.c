#include "options/help.h"
#include "base/words.h"
#include <stdio.h>
#include <string.h>

#define DESCRIPTION_COLUMN 28
#define LINE_COLUMNS 80

void help_print_entry(const char *term, const char *description)
{
	int column = printf("  %s", term);
	bool is_first = true;

	for (const char *word = description; *word; word += strspn(word, " ")) {
		int width = (int)strcspn(word, " ");

		if (is_first ? column + 2 > DESCRIPTION_COLUMN
			     : column + 1 + width > LINE_COLUMNS) {
			putchar('\n');
			column = 0;
		}
		column += printf("%*s%.*s",
				 column < DESCRIPTION_COLUMN ? DESCRIPTION_COLUMN - column : 1, "",
				 width, word);
		is_first = false;
		word += width;
	}
	putchar('\n');
}

void help_print_option(const struct option_row *row, const char *default_value)
{
	AUTO_FREE char *usage =
		row->letter ? memory_format("-%c, ", row->letter) : memory_copy_string("    ");
	AUTO_FREE char *description = memory_copy_string(row->help);

	words_append(&usage, "--%s", row->name);
	if (row->value_name)
		words_append(&usage, row->value_is_optional ? "[=%s]" : "=%s", row->value_name);
	if (*default_value)
		words_append(&description, " (default: %s)", default_value);
	help_print_entry(usage, description);
}
