#include "options/option.h"
#include "base/words.h"
#include "shared/text/text.h"
#include <getopt.h>
#include <math.h>
#include <string.h>

/* What getopt_long() returns, besides letters. */
#define OPERAND 1
#define FIRST_ROW 256

static const struct option_row *row_with_code(const struct option_syntax *syntax, int code)
{
	for (size_t i = 0; code && i < syntax->rows.count; i++)
		if (code == FIRST_ROW + (int)i || code == syntax->rows.items[i]->letter)
			return syntax->rows.items[i];
	return NULL;
}

static struct option *long_options(const struct option_syntax *syntax)
{
	struct option *options = memory_zeroed(syntax->rows.count + 1, sizeof(*options));

	for (size_t i = 0; i < syntax->rows.count; i++) {
		const struct option_row *row = syntax->rows.items[i];
		int takes = row->value_is_optional ? optional_argument : required_argument;

		options[i] = (struct option){ row->name, row->value_name ? takes : no_argument,
					      NULL, FIRST_ROW + (int)i };
	}
	return options;
}

static char *short_options(const struct option_syntax *syntax)
{
	/* - keeps operands in their places, + stops at the first, and : keeps getopt quiet. */
	char *letters = memory_copy_string(syntax->take_operand ? "-:" : "+:");

	ARRAY_EACH(row, &syntax->rows)
		if ((*row)->letter)
			words_append(&letters, "%c%s", (*row)->letter,
				     (*row)->value_name ? ":" : "");
	return letters;
}

struct error *options_parse(const struct option_syntax *syntax, char ***argv)
{
	AUTO_FREE struct option *names = long_options(syntax);
	AUTO_FREE char *letters = short_options(syntax);
	struct error *error = NULL;
	int count = 0;

	while ((*argv)[count])
		count++;
	/* An optind of 0 makes getopt forget an earlier command line. */
	for (optind = 0; !error;) {
		const char *word = (*argv)[optind ?: 1];
		int code = getopt_long(count, *argv, letters, names, NULL);
		const struct option_row *row = row_with_code(syntax, code);

		if (code == -1)
			break;
		if (row && row->ends_parsing)
			return row->read(row, optarg);
		if (row)
			error = row->read(row, optarg);
		else if (code == OPERAND && syntax->take_operand)
			syntax->take_operand(optarg);
		else
			error = syntax->refuse(word, row_with_code(syntax, optopt), (char)optopt);
	}
	for (*argv += optind; !error && **argv && syntax->take_operand; ++*argv)
		syntax->take_operand(**argv);
	return error;
}

struct error *option_read_flag(const struct option_row *row, const char *value)
{
	(void)value;
	*row->flag = true;
	return NULL;
}

struct error *option_read_text(const struct option_row *row, const char *value)
{
	*row->text = value;
	return NULL;
}

struct error *option_read_count(const struct option_row *row, const char *value)
{
	uint64_t number = 0;
	const char *end = text_read_number(value, 10, &number);

	if (!end || *end || !number)
		return error_create("--%s: '%s' is not a whole number above 0", row->name, value);
	*row->count = number;
	return NULL;
}

struct suffix {
	const char *text;
	double scale;
};

static bool read_scaled(const char *value, const struct suffix *suffixes, double *result)
{
	char *end;
	double number = strtod(value, &end);

	if (end == value || !isfinite(number) || number < 0)
		return false;
	end += strspn(end, " ");
	while (suffixes->text && strcmp(suffixes->text, end) != 0)
		suffixes++;
	*result = number * suffixes->scale;
	return suffixes->text;
}

struct error *option_read_share(const struct option_row *row, const char *value)
{
	static const struct suffix suffixes[] = { { "", 0.01 }, { "%", 0.01 }, { 0 } };

	return read_scaled(value, suffixes, row->number)
		       ? NULL
		       : error_create("--%s: '%s' is not a percentage, such as 5%%", row->name,
				      value);
}

struct error *option_read_time(const struct option_row *row, const char *value)
{
	static const struct suffix suffixes[] = {
		{ "", 1e9 },	 { "s", 1e9 },	   { "ms", 1e6 }, { "us", 1e3 },
		{ "µs", 1e3 },	 { "ns", 1 },	   { "m", 60e9 }, { "min", 60e9 },
		{ "h", 3600e9 }, { "d", 86400e9 }, { 0 },
	};

	if (!read_scaled(value, suffixes, row->number))
		return error_create("--%s: '%s' is not a time, such as 1.5 or 20ms", row->name,
				    value);
	*row->number = round(*row->number);
	return NULL;
}
