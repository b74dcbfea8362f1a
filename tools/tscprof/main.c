#include "base/memory.h"
#include "table/escape.h"
#include "tscprof/commands.h"
#include <errno.h>
#include <string.h>

const struct launcher_command launcher_commands[] = {
	{ "compare", "OLD NEW", "Run two commands in turn, and say what became slower or faster",
	  compare_run },
	{ "pause", "[TRACE...]", "Stop recording the run that is writing TRACE", pause_run },
	{ "resume", "[TRACE...]", "Record it again", resume_run },
	{ "clocks", "", "Measure each clock, and say which one auto would choose", clocks_run },
	{ 0 },
};

void launcher_say(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	AUTO_FREE char *raw = memory_vformat(format, arguments);
	AUTO_FREE char *safe = escape_for_terminal(raw);

	va_end(arguments);
	fprintf(stderr, "tscprof: %s\n", safe);
}

static struct error *dispatch(int argc, char **argv, int *exit_status)
{
	for (const struct launcher_command *each = launcher_commands; argc > 1 && each->name;
	     each++)
		if (!strcmp(argv[1], each->name))
			return each->run(argv + 1, exit_status);
	return record_run(argv, exit_status);
}

int main(int argc, char **argv)
{
	int exit_status = EXIT_SUCCESS;
	AUTO_ERROR struct error *error = dispatch(argc, argv, &exit_status);

	if (!error && (fflush(stdout) || ferror(stdout)))
		error = error_from_errno(errno, "cannot write to standard output");
	if (!error)
		return exit_status;
	launcher_say("%s", error->message);
	return exit_status ? exit_status : EXIT_TROUBLE;
}
