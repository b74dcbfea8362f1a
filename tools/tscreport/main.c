/* Finds the command, reads its options and runs it. */
#include "options/help.h"
#include "tscreport/command.h"
#include <malloc.h>
#include <string.h>

/* Handing memory back after each trace stops every other core, to flush its TLB. */
#define KEPT_FREE_BYTES (8 << 20)
#define LARGEST_HEAP_BLOCK_BYTES (1 << 20)

#define COMMAND_WIDTH 10

static const struct command *const commands[] = {
#define COMMAND(name) &command_##name,
#include "tscreport/commands.def"
#undef COMMAND
};

static const struct command *command;
static bool wants_help;
static bool wants_version;

static const struct option_row option_quiet =
	OPTION("quiet", 'q', NULL, "no warnings", option_read_flag, .flag = &warnings_are_dropped);
static const struct option_row option_help =
	OPTION("help", 'h', NULL, "show this help", option_read_flag, .flag = &wants_help,
	       .ends_parsing = true);
static const struct option_row option_version =
	OPTION("version", 'V', NULL, "show the version", option_read_flag, .flag = &wants_version,
	       .ends_parsing = true);

static const struct command *command_named(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(commands); i++)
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
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		for (const struct option_row *const *row = commands[i]->options; *row; row++)
			if ((*row)->value_name && is_named(*row, word))
				return true;
	return false;
}

/* Removes the word that names the command, which may follow options or traces. */
static const struct command *take_command_word(int argc, char **argv)
{
	static char help[] = "--help";
	bool follows_operand = false;

	if (argc > 1 && !strcmp(argv[1], "help"))
		argv[1] = help;
	for (int at = 1; at < argc && strcmp(argv[at], "--") != 0; at++) {
		if (argv[at][0] == '-' && argv[at][1]) {
			at += takes_next_word(argv[at]);
			continue;
		}

		const struct command *named = command_named(argv[at]);

		/* `tscreport *` may well list a trace that is called `top`. */
		if (named && (!follows_operand || access(argv[at], F_OK))) {
			memmove(&argv[at], &argv[at + 1], (argc - at) * sizeof(*argv));
			return named;
		}
		follows_operand = true;
	}
	return commands[0];
}

static void print_help(const struct option_syntax *syntax)
{
	bool is_default = command == commands[0];

	printf("Usage: tscreport %s [OPTION...] %s\n%s.\n\nOptions:\n",
	       is_default ? "[COMMAND]" : command->name, command->operands, command->summary);
	ARRAY_EACH(row, &syntax->rows)
		if ((*row)->help)
			help_print_option(*row, "");
	if (!is_default)
		return;
	printf("\nCommands, each with a --help of its own:\n");
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		printf("  %-*s %s\n", COMMAND_WIDTH, commands[i]->name, commands[i]->summary);
	printf("\nSeveral traces are merged. Without any, trace.bin is read.\n");
}

static void add_operand(const char *operand)
{
	ARRAY_ADD(&request.operands, operand);
}

static struct error *refuse(const char *word, const struct option_row *row, char letter)
{
	bool is_default = command == commands[0];

	(void)letter;
	if (row && row->value_name)
		return error_create("%s needs a value", word);
	return error_create("cannot use the option %s; see `tscreport %s%s--help`", word,
			    is_default ? "" : command->name, is_default ? "" : " ");
}

static struct error *run_command(char **argv)
{
	struct option_syntax syntax = { .take_operand = command->take_operand ?: add_operand,
					.refuse = refuse };

	for (const struct option_row *const *row = command->options; *row; row++)
		ARRAY_ADD(&syntax.rows, *row);
	ARRAY_ADD(&syntax.rows, &option_debuginfod);
	ARRAY_ADD(&syntax.rows, &option_quiet);
	ARRAY_ADD(&syntax.rows, &option_help);
	ARRAY_ADD(&syntax.rows, &option_version);

	struct error *error = options_parse(&syntax, &argv);

	if (!request.may_fetch)
		binary_forbid_fetching();
	if (wants_help)
		print_help(&syntax);
	else if (wants_version)
		puts("tscreport " TSCPROF_VERSION);
	else if (!error)
		error = command->run();
	ARRAY_FREE(&syntax.rows);
	return error;
}

int main(int argc, char **argv)
{
	mallopt(M_TRIM_THRESHOLD, KEPT_FREE_BYTES);
	mallopt(M_MMAP_THRESHOLD, LARGEST_HEAP_BLOCK_BYTES);
	command = take_command_word(argc, argv);

	AUTO_ERROR struct error *error = run_command(argv);

	if (error)
		print_diagnostic(NULL, error->message);
	ARRAY_FREE(&request.operands);
	selection_deinit(&request.selection);
	return error ? EXIT_TROUBLE : request.exit_status;
}
