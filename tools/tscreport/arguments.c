#include "tscreport/arguments.h"
#include "profile/counts.h"
#include <getopt.h>

/* What getopt_long() returns, besides letters. */
#define OPERAND 1
#define MISSING_VALUE ':'
#define HELP 'h'
#define VERSION 'V'
#define FIRST_OPTION_ROW 256

const struct command *const commands[] = {
#define COMMAND(name) &command_##name,
#include "tscreport/commands.def"
#undef COMMAND
};

const size_t command_count = COUNT_OF(commands);

struct syntax {
	ARRAY(struct option) options;
	char *letters;
};

static void syntax_deinit(struct syntax *syntax)
{
	ARRAY_FREE(&syntax->options);
	free(syntax->letters);
}

static struct syntax syntax_of(const struct command *command)
{
	/* The - keeps operands in their places, and the : keeps getopt quiet. */
	struct syntax syntax = { .letters = memory_format("-:%c%c", HELP, VERSION) };

	for (int i = 0; command->options[i]; i++) {
		const struct option_row *row = command->options[i];

		ARRAY_ADD(&syntax.options,
			  (struct option){ row->name,
					   row->value_name ? required_argument : no_argument, NULL,
					   FIRST_OPTION_ROW + i });
		if (row->letter)
			words_append(&syntax.letters, "%c%s", row->letter,
				     row->value_name ? ":" : "");
	}
	ARRAY_ADD(&syntax.options, (struct option){ "help", no_argument, NULL, HELP });
	ARRAY_ADD(&syntax.options, (struct option){ "version", no_argument, NULL, VERSION });
	ARRAY_ADD(&syntax.options, (struct option){ 0 });
	return syntax;
}

static struct error *take_operand(const struct command *command, struct request *request,
				  const char *operand)
{
	if (command->take_operand)
		return command->take_operand(request, operand);
	ARRAY_ADD(&request->operands, operand);
	return NULL;
}

static struct error *take(const struct command *command, struct request *request, int code,
			  const char *word)
{
	bool is_default = command == commands[0];

	if (code == OPERAND)
		return take_operand(command, request, optarg);
	if (code == MISSING_VALUE)
		return error_create("%s needs a value", word);
	for (int i = 0; command->options[i]; i++)
		if (code == FIRST_OPTION_ROW + i || code == command->options[i]->letter)
			return command->options[i]->apply(request, optarg);
	return error_create("cannot use the option %s; see `tscreport %s%s--help`", word,
			    is_default ? "" : command->name, is_default ? "" : " ");
}

/* The launcher puts --version after its report's options, to have them checked before a long run.
 */
static struct error *print_version(const struct request *request)
{
	struct profile unread = { .options = request->profile };

	registry_init(&unread.registry, NULL);
	counts_expect_events(&unread.registry);

	AUTO_ROW_VIEW struct row_view view;
	struct error *error = row_view_init(&view, &unread, &request->view, true);

	registry_deinit(&unread.registry);
	if (!error)
		puts("tscreport " TSCPROF_VERSION);
	return error;
}

struct error *arguments_parse(int argc, char **argv, struct request *request,
			      const struct command **chosen)
{
	const struct command *command = command_word_take(&argc, argv);
	CLEANUP(syntax_deinit) struct syntax syntax = syntax_of(command);
	struct error *error = NULL;

	*chosen = NULL;
	while (!error) {
		const char *word = argv[optind];
		int code = getopt_long(argc, argv, syntax.letters, syntax.options.items, NULL);

		if (code == -1)
			break;
		if (code == HELP)
			help_print(command);
		if (code == HELP || code == VERSION)
			return code == VERSION ? print_version(request) : NULL;
		error = take(command, request, code, word);
	}
	while (!error && optind < argc)
		error = take_operand(command, request, argv[optind++]);
	*chosen = command;
	return error;
}
