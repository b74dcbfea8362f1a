#include "symbols/program_check.h"
#include "base/memory.h"
#include "shared/format/trace_format.h"
#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>

/* The kernel's limits on a `#!` line, and on scripts that are run by scripts. */
#define START_BYTES 256
#define MAX_INTERPRETERS 5

union file_start {
	char text[START_BYTES + 1];
	Elf64_Ehdr elf;
};

static int open_start(const char *path, union file_start *start)
{
	struct stat status;
	/* The path may come from a trace, and opening a device can do harm. */
	bool is_regular = !stat(path, &status) && S_ISREG(status.st_mode);
	int descriptor = is_regular ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) : -1;

	memset(start, 0, sizeof(*start));
	if (descriptor >= 0 && read(descriptor, start->text, START_BYTES) < 0)
		start->text[0] = '\0';
	return descriptor;
}

/* Where a program gains privileges, the loader ignores a preload that is given by its path. */
static const char *privilege_obstacle(const char *path)
{
	struct stat status;
	struct statvfs mount;

	if (stat(path, &status) || (!statvfs(path, &mount) && mount.f_flag & ST_NOSUID) ||
	    prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1)
		return NULL;
	if (status.st_mode & S_ISUID && status.st_uid != getuid())
		return "is setuid, so the loader ignores LD_PRELOAD; run it as its owner, or profile a copy";
	if (status.st_mode & S_ISGID && status.st_mode & S_IXGRP && status.st_gid != getgid())
		return "is setgid, so the loader ignores LD_PRELOAD; run it in its group, or profile a copy";
	if (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0)
		return "has file capabilities, so the loader ignores LD_PRELOAD; run it as root, or profile a copy";
	return NULL;
}

static const char musl_obstacle[] = "is linked with musl, and tscprof needs glibc";
static const char static_obstacle[] =
	"is statically linked, so nothing can be preloaded into it; link it dynamically";

static const char *loader_obstacle(int descriptor, const Elf64_Ehdr *elf, const char *path)
{
	for (size_t i = 0; i < elf->e_phnum; i++) {
		Elf64_Phdr segment;
		char loader[PATH_MAX] = "";

		if (pread(descriptor, &segment, sizeof(segment),
			  (off_t)(elf->e_phoff + i * sizeof(segment))) != sizeof(segment))
			return NULL;
		if (segment.p_type != PT_INTERP)
			continue;
		if (pread(descriptor, loader, sizeof(loader) - 1, (off_t)segment.p_offset) > 0 &&
		    strstr(loader, "ld-musl"))
			return musl_obstacle;
		return NULL;
	}

	/* The loader itself names no loader, and preloads into whatever it is told to run. */
	AUTO_FREE char *real_path = realpath(path, NULL);

	if (real_path && !strncmp(basename(real_path), "ld-", strlen("ld-")) &&
	    elf->e_type == ET_DYN)
		return NULL;
	return static_obstacle;
}

static const char *elf_obstacle(int descriptor, const Elf64_Ehdr *elf, const char *path,
				const char *library)
{
	union file_start ours;
	AUTO_CLOSE int library_descriptor = open_start(library, &ours);

	if (elf->e_ident[EI_CLASS] == ELFCLASS32)
		return "is a 32-bit program, and tscprof records only 64-bit ones";
	if (library_descriptor >= 0 && elf->e_machine != ours.elf.e_machine)
		return "is built for another CPU than this tscprof";
	if (elf->e_type != ET_EXEC && elf->e_type != ET_DYN)
		return NULL;
	return loader_obstacle(descriptor, elf, path);
}

static char *interpreter_of(const char *line)
{
	line += strlen("#!");
	line += strspn(line, " \t");
	return memory_copy_prefix(line, strcspn(line, " \t\n"));
}

struct error *program_check(const char *path, const char *library, uint32_t *run_flags)
{
	AUTO_FREE char *file = memory_copy_string(path);

	for (int depth = 0; depth <= MAX_INTERPRETERS; depth++) {
		union file_start start;
		AUTO_CLOSE int descriptor = open_start(file, &start);

		if (!memcmp(start.text, "#!", strlen("#!"))) {
			free(file);
			file = interpreter_of(start.text);
			continue;
		}

		const char *obstacle = privilege_obstacle(file);

		if (!obstacle && !memcmp(start.text, ELFMAG, SELFMAG))
			obstacle = elf_obstacle(descriptor, &start.elf, file, library);
		if (!obstacle)
			break;
		*run_flags = obstacle == static_obstacle ? RUN_STATIC
			     : obstacle == musl_obstacle ? RUN_MUSL
							 : 0;
		if (depth == 0)
			return error_create("cannot profile %s: it %s", path, obstacle);
		return error_create("cannot profile %s: its interpreter %s %s", path, file,
				    obstacle);
	}
	return NULL;
}
