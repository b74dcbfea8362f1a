#include "tscreport/arguments.h"

int main(int argc, char **argv)
{
	struct request request = { .format = &format_text };
	const struct command *command;

	request.profile.selection = &request.selection;

	AUTO_ERROR struct error *error = arguments_parse(argc, argv, &request, &command);

	if (!error && command)
		error = command->run(&request);
	if (error)
		print_diagnostic(NULL, error->message);
	ARRAY_FREE(&request.operands);
	selection_deinit(&request.selection);
	return error ? EXIT_TROUBLE : request.exit_status;
}
