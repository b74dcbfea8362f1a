#include "base/directory.h"
#include <dirent.h>
#include <unistd.h>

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
