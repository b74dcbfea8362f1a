#include "tscprof/companions.h"
#include "base/array.h"
#include "base/directory.h"
#include "shared/text/text.h"
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

/* ld.so splits LD_PRELOAD at these, expands `$`, and has no way to quote any of them. */
#define PRELOAD_SEPARATORS " :"
#define PRELOAD_SPECIALS PRELOAD_SEPARATORS "$"

/* Others may pass through, for programs that change user, but only we can make links in it. */
#define ALIAS_DIRECTORY_MODE 0711

static char *directory_of(const char *absolute_path)
{
	return memory_copy_prefix(absolute_path, strrchr(absolute_path, '/') - absolute_path);
}

struct error *companion_find(const char *name, char **path)
{
	static const char *const places[] = { ".", "../lib", "../lib64" };
	AUTO_FREE char *self = realpath("/proc/self/exe", NULL);

	if (!self)
		return error_from_errno(errno, "cannot find %s without /proc/self/exe", name);

	AUTO_FREE char *directory = directory_of(self);

	for (size_t i = 0; i < COUNT_OF(places); i++) {
		AUTO_FREE char *candidate = memory_format("%s/%s/%s", directory, places[i], name);

		*path = realpath(candidate, NULL);
		if (*path)
			return NULL;
	}
	return error_create("cannot find %s in %s or %s/../lib", name, directory, directory);
}

static struct error *make_own_directory(const char *path)
{
	struct stat status;

	if ((mkdir(path, ALIAS_DIRECTORY_MODE) && errno != EEXIST) || lstat(path, &status))
		return error_from_errno(errno, "cannot create %s", path);
	if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
	    status.st_mode & (S_IWGRP | S_IWOTH))
		return error_create(
			"%s is not a directory of yours alone; remove it, or set TMPDIR", path);
	return NULL;
}

/*
 * Reaches the library through a link to its directory, so that the modules beside it are found too.
 * The link stays, because a daemon may start programs long after the launcher has gone.
 */
static struct error *make_alias(const char *library, char **alias)
{
	const char *temporary = directory_temporary();

	if (*temporary != '/' || strpbrk(temporary, PRELOAD_SPECIALS))
		temporary = P_tmpdir;

	AUTO_FREE char *home = memory_format("%s/tscprof-%u", temporary, geteuid());
	AUTO_FREE char *target = directory_of(library);
	AUTO_FREE char *link = memory_format("%s/%016" PRIx64, home,
					     text_hash(TEXT_HASH_SEED, target, strlen(target)));
	struct error *error = make_own_directory(home);

	if (error)
		return error;
	if (symlink(target, link) && errno != EEXIST)
		return error_from_errno(errno, "cannot create %s", link);
	*alias = memory_format("%s/%s", link, basename(library));
	return NULL;
}

struct error *companion_preload_list(const char *library, char **list)
{
	AUTO_FREE char *alias = NULL;
	struct error *error =
		strpbrk(library, PRELOAD_SPECIALS) ? make_alias(library, &alias) : NULL;

	if (error)
		return error;

	const char *inherited = getenv("LD_PRELOAD");
	AUTO_FREE char *entries = memory_copy_string(inherited ? inherited : "");
	size_t bytes = 0;
	AUTO_FCLOSE FILE *out = memory_check(open_memstream(list, &bytes));

	/* Ours goes last, since a sanitizer's runtime insists on being first. */
	for (char *rest = entries, *entry; (entry = strsep(&rest, PRELOAD_SEPARATORS));)
		if (*entry && strcmp(basename(entry), COMPANION_LIBRARY) != 0)
			fprintf(out, "%s:", entry);
	fputs(alias ? alias : library, out);
	return NULL;
}
