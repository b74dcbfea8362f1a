/* Finds the command, which usually comes first but may follow options or traces. */
#include "tscreport/arguments.h"

static const struct command *command_named(const char *name)
{
	for (size_t i = 0; i < command_count; i++)
		if (!strcmp(commands[i]->name, name))
			return commands[i];
	return NULL;
}

/* As getopt_long() has it, a long name may be cut short. */
static bool is_named(const struct option_row *row, const char *word)
{
	const char *rest = word + 2;

	return word[1] == '-' ? !strncmp(row->name, rest, strlen(rest))
			      : word[1] == row->letter && !*rest;
}

static bool takes_next_word(const char *word)
{
	for (size_t i = 0; i < command_count; i++)
		for (const struct option_row *const *row = commands[i]->options; *row; row++)
			if ((*row)->value_name && is_named(*row, word))
				return true;
	return false;
}

const struct command *command_word_take(int *argc, char **argv)
{
	static char help[] = "--help";
	bool follows_operand = false;

	if (*argc > 1 && !strcmp(argv[1], "help"))
		argv[1] = help;
	for (int at = 1; at < *argc && strcmp(argv[at], "--") != 0; at++) {
		if (argv[at][0] == '-' && argv[at][1]) {
			at += takes_next_word(argv[at]);
			continue;
		}

		const struct command *command = command_named(argv[at]);

		/* `tscreport *` may well list a trace that is called `top`. */
		if (command && (!follows_operand || access(argv[at], F_OK))) {
			memmove(&argv[at], &argv[at + 1], (*argc - at) * sizeof(*argv));
			(*argc)--;
			return command;
		}
		follows_operand = true;
	}
	return commands[0];
}
