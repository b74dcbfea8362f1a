#include "tscreport/arguments.h"
#include <malloc.h>

/* Handing memory back after each trace stops every other core, to flush its TLB. */
#define KEPT_FREE_BYTES (8 << 20)
#define LARGEST_HEAP_BLOCK_BYTES (1 << 20)

int main(int argc, char **argv)
{
	struct request request = { .format = &format_text };
	const struct command *command;

	mallopt(M_TRIM_THRESHOLD, KEPT_FREE_BYTES);
	mallopt(M_MMAP_THRESHOLD, LARGEST_HEAP_BLOCK_BYTES);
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
