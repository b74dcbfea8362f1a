#include "base/directory.h"
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const char *directory_temporary(void)
{
	const char *directory = getenv("TMPDIR");

	return directory && *directory ? directory : P_tmpdir;
}

void directory_remove(const char *path)
{
	DIR *files = opendir(path);

	if (!files)
		return;
	for (const struct dirent *file; (file = readdir(files));)
		unlinkat(dirfd(files), file->d_name, 0);
	closedir(files);
	rmdir(path);
}
