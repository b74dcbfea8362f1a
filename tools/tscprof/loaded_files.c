#include "tscprof/loaded_files.h"
#include "symbols/mapped_files.h"
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/wait.h>

static int find_loader(struct dl_phdr_info *object, size_t bytes, void *path)
{
	(void)bytes;
	if (object->dlpi_addr != getauxval(AT_BASE))
		return false;
	*(const char **)path = object->dlpi_name;
	return true;
}

/* Our own loader is asked, since the one that a program names could be any code. */
static FILE *start_listing(const char *loader, const char *program, pid_t *pid)
{
	posix_spawn_file_actions_t actions;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return NULL;

	const char *words[] = { loader, "--list", program, NULL };

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	posix_spawn(pid, loader, &actions, NULL, (char *const *)words, environ);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	return memory_check(fdopen(ends[0], "r"));
}

/* Links are not followed, because patterns match the name under which a library is loaded. */
static void add_once(string_array *paths, const char *path)
{
	AUTO_FREE char *directory = *path == '/' ? NULL : get_current_dir_name();
	AUTO_FREE char *absolute =
		directory
			? memory_format("%s/%s", directory, path + (strncmp(path, "./", 2) ? 0 : 2))
			: memory_copy_string(path);

	ARRAY_EACH(known, paths)
		if (!strcmp(*known, absolute))
			return;
	ARRAY_ADD(paths, TAKE(absolute));
}

/* A line is `name => path (address)` or `path (address)`. Nothing in the loader can be selected. */
static void add_listed(string_array *paths, char *line, const char *loader)
{
	char *arrow = strstr(line, " => ");
	char *path = arrow ? arrow + strlen(" => ") : line + strspn(line, "\t");
	char *address = strrchr(path, '(');

	if (!address || address == path || !strchr(path, '/'))
		return;
	address[-1] = '\0';
	if (strcmp(path, loader) != 0 && !access(path, R_OK))
		add_once(paths, path);
}

static void add_program(string_array *paths, const char *program)
{
	char *real_path = *ARRAY_ADD(paths, realpath(program, NULL) ?: memory_copy_string(program));
	pid_t pid = 0;
	const char *loader = NULL;
	AUTO_FCLOSE FILE *listing = dl_iterate_phdr(find_loader, &loader)
					    ? start_listing(loader, real_path, &pid)
					    : NULL;
	AUTO_FREE char *line = NULL;

	for (size_t capacity = 0; listing && getline(&line, &capacity, listing) > 0;)
		add_listed(paths, line, loader);
	if (pid)
		waitpid(pid, NULL, 0);
}

static void add_process(string_array *paths, pid_t pid)
{
	CLEANUP(strings_free) string_array names = { 0 };

	mapped_files_add(pid, &names);
	ARRAY_EACH(name, &names)
		add_once(paths, *name);
}

/* A file is loaded once, so a second path to it would stand for an object that no run has. */
static void add_named(string_array *paths, const char *path)
{
	struct stat named;
	struct stat other;

	if (access(path, R_OK) || stat(path, &named))
		return;
	ARRAY_EACH(known, paths)
		if (!stat(*known, &other) && other.st_dev == named.st_dev &&
		    other.st_ino == named.st_ino)
			return;
	add_once(paths, path);
}

void loaded_files_find(struct file_owners owners, const struct pattern_list *patterns,
		       string_array *paths)
{
	if (owners.program)
		add_program(paths, owners.program);
	for (size_t i = 0; i < owners.pid_count; i++)
		add_process(paths, owners.pids[i]);
	for (const struct pattern *at = patterns->patterns;
	     at < patterns->patterns + patterns->count; at++) {
		AUTO_FREE char *named = memory_copy_prefix(at->library ?: "", at->library_bytes);

		if (strchr(named, '/') && !at->is_source)
			add_named(paths, named);
	}
}
