#include "tscreport/arguments.h"

#define OPTION_WIDTH 28
#define COMMAND_WIDTH 10

static void print_option(const struct option_row *row)
{
	AUTO_FREE char *usage =
		row->letter ? memory_format("-%c, ", row->letter) : memory_copy_string("    ");

	words_append(&usage, "--%s", row->name);
	if (row->value_name)
		words_append(&usage, "=%s", row->value_name);
	if (strlen(usage) < OPTION_WIDTH)
		printf("  %-*s%s\n", OPTION_WIDTH, usage, row->help);
	else
		printf("  %s\n  %*s%s\n", usage, OPTION_WIDTH, "", row->help);
}

void help_print(const struct command *command)
{
	bool is_default = command == commands[0];

	printf("Usage: tscreport %s [OPTION...] %s\n%s.\n\nOptions:\n",
	       is_default ? "[COMMAND]" : command->name, command->operands, command->summary);
	for (const struct option_row *const *row = command->options; *row; row++)
		print_option(*row);
	print_option(
		&(struct option_row){ .name = "help", .letter = 'h', .help = "show this help" });
	print_option(&(struct option_row){
		.name = "version", .letter = 'V', .help = "show the version" });
	if (!is_default)
		return;
	printf("\nCommands, each with a --help of its own:\n");
	for (size_t i = 0; i < command_count; i++)
		printf("  %-*s %s\n", COMMAND_WIDTH, commands[i]->name, commands[i]->summary);
	printf("\nSeveral traces are merged. Without any, trace.bin is read.\n");
}
