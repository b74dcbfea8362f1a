#include "tscprof/program.h"
#include "base/memory.h"
#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>

#define EXIT_NOT_EXECUTABLE 126
#define EXIT_NOT_FOUND 127

static int why_not_executable(const char *path)
{
	struct stat status;

	if (stat(path, &status) || faccessat(AT_FDCWD, path, X_OK, AT_EACCESS))
		return errno;
	if (S_ISDIR(status.st_mode))
		return EISDIR;
	return S_ISREG(status.st_mode) ? 0 : EACCES;
}

int program_find(const char *name, char **path)
{
	if (strchr(name, '/')) {
		*path = memory_copy_string(name);
		return why_not_executable(name);
	}

	const char *search = getenv("PATH");
	AUTO_FREE char *directories = memory_copy_string(search ? search : _PATH_DEFPATH);
	int failure = ENOENT;

	for (char *rest = directories, *directory; (directory = strsep(&rest, ":"));) {
		AUTO_FREE char *candidate =
			memory_format("%s/%s", *directory ? directory : ".", name);
		int reason = why_not_executable(candidate);

		if (!reason) {
			*path = TAKE(candidate);
			return 0;
		}
		if (reason == EACCES && !access(candidate, F_OK))
			failure = reason;
	}
	return failure;
}

struct error *program_failure(const char *name, int number, int *exit_status)
{
	*exit_status = number == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
	if (number != ENOENT)
		return error_from_errno(number, "cannot run %s", name);
	if (strchr(name, '/'))
		return access(name, F_OK)
			       ? error_from_errno(number, "cannot run %s", name)
			       : error_create("cannot run %s: its interpreter is missing", name);
	if (!why_not_executable(name))
		return error_create("%s: command not found; did you mean ./%s?", name, name);
	if (!strcmp(name, "record") || !strcmp(name, "report"))
		return error_create(
			"%s: command not found; `tscprof PROGRAM` records, and `tscreport` reports",
			name);
	return error_create("%s: command not found", name);
}
