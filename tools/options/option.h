/* The command-line parser of both tools. An option is one row, which says where its value goes. */
#ifndef TSCPROF_TOOLS_OPTIONS_OPTION_H
#define TSCPROF_TOOLS_OPTIONS_OPTION_H

#include "base/array.h"
#include "base/error.h"
#include <stdbool.h>

struct option_row {
	const char *name;
	const char *value_name; /* NULL if it takes no value */
	const char *help;	/* NULL if it is there only to be refused */
	char letter;		/* or 0 */
	bool value_is_optional;
	bool ends_parsing; /* Whatever follows it is ignored. */
	/* `value` is NULL if none was given. */
	struct error *(*read)(const struct option_row *row, const char *value);
	union { /* for `read` */
		bool *flag;
		const char **text;
		size_t *count;
		double *number;
		const void *data;
	};
};

/* After the help come the `read` function and any further members. */
#define OPTION(name, letter, value_name, help, ...)                 \
	{                                                           \
		name, value_name, help, letter, .read = __VA_ARGS__ \
	}

struct option_syntax {
	ARRAY(const struct option_row *) rows;
	/* Sees each operand in its place. If it is NULL, the options end at the first operand. */
	void (*take_operand)(const char *operand);
	/*
	 * Words the error for a word that cannot be used. With a row, the option's value is missing
	 * or unwanted. Without one the option is unknown, and `letter` is 0 unless it is a short
	 * one.
	 */
	struct error *(*refuse)(const char *word, const struct option_row *row, char letter);
};

/* Reads the words after argv[0], and leaves `*argv` at the first that it did not take. */
struct error *options_parse(const struct option_syntax *syntax, char ***argv);

/* Sets `flag`. */
struct error *option_read_flag(const struct option_row *row, const char *value);
/* Sets `text`. */
struct error *option_read_text(const struct option_row *row, const char *value);
/* Sets `count` to a whole number from 1 up. */
struct error *option_read_count(const struct option_row *row, const char *value);
/* Sets `number` to a share: "5%" and "5" both give 0.05. */
struct error *option_read_share(const struct option_row *row, const char *value);
/* Sets `number` to nanoseconds, from seconds or a number that ends in a unit from ns to d. */
struct error *option_read_time(const struct option_row *row, const char *value);

#endif
