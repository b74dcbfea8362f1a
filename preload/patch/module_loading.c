#include "patch/module_loading.h"
#include "base/memory.h"
#include "base/sys.h"
#include "elf/objects.h"
#include "patch/private_library.h"
#include "shared/text/text.h"
#include <limits.h>
#include <string.h>

#define MODULE_FILE "libtscprof-patch.so"

#define NO_DECODER "the Zydis library, which " MODULE_FILE " needs, could not be loaded"

static const struct patch_module *functions;
static const char *failure;

/* Too large for a thread's stack. */
struct paths {
	char wanted[PATH_MAX];
	char resolved[PATH_MAX];
};

/* Looks in the directory that `neighbour` names before its last slash. */
static bool map_beside(struct object *library, const char *neighbour, const char *name,
		       struct paths *paths)
{
	const char *slash = neighbour ? strrchr(neighbour, '/') : NULL;
	struct text path = text_over(paths->wanted, sizeof(paths->wanted));

	if (!slash)
		return false;
	text_add_bytes(&path, neighbour, slash + 1 - neighbour);
	text_add(&path, name);
	return !path.overflowed &&
	       private_library_map(library, sys_open(paths->wanted, O_RDONLY | O_NONBLOCK, 0));
}

static const char *follow_links(const char *path, struct paths *paths)
{
	struct text link = text_over(paths->wanted, sizeof(paths->wanted));
	int fd = sys_open(path, O_PATH, 0);

	if (fd < 0)
		return NULL;
	text_add(&link, "/proc/self/fd/");
	text_add_decimal(&link, fd);
	sys(SYS_readlinkat, AT_FDCWD, link.chars, paths->resolved, sizeof(paths->resolved) - 1);
	sys_close(fd);
	return paths->resolved;
}

static bool load_decoder(struct object *decoder, const struct object *module, const char *name,
			 struct paths *paths)
{
	const char *neighbours[] = { objects_own()->path, private_library_text(module, DT_RUNPATH),
				     objects_libc()->path };

	for (size_t i = 0; i < sizeof(neighbours) / sizeof(*neighbours); i++)
		if (map_beside(decoder, neighbours[i], name, paths))
			return private_library_link(decoder, NULL);
	return false;
}

static const char *link_module(struct object *module, const struct object *decoder)
{
	if (!private_library_link(module, decoder) ||
	    !(functions = dynamic_find_address(&module->dynamic, PATCH_MODULE_NAME)))
		return MODULE_FILE " is from another version of tscprof";
	return NULL;
}

static const char *load(struct paths *paths)
{
	struct object module;
	struct object decoder;

	if (!paths || !objects_own() || !objects_libc())
		return "there was no memory to load " MODULE_FILE;
	if (!map_beside(&module, objects_own()->path, MODULE_FILE, paths) &&
	    !map_beside(&module, follow_links(objects_own()->path, paths), MODULE_FILE, paths))
		return MODULE_FILE " could not be loaded from beside libtscprof.so";

	const char *decoder_name = private_library_text(&module, DT_NEEDED);

	if (decoder_name && !load_decoder(&decoder, &module, decoder_name, paths))
		return NO_DECODER;
	return link_module(&module, decoder_name ? &decoder : NULL);
}

void patch_module_adopt(int module_fd, int decoder_fd)
{
	struct object module;
	struct object decoder;
	bool has_decoder = private_library_map(&decoder, decoder_fd);

	if (!private_library_map(&module, module_fd))
		failure = MODULE_FILE " could not be loaded";
	else if (!has_decoder || !private_library_link(&decoder, NULL))
		failure = NO_DECODER;
	else
		failure = link_module(&module, &decoder);
}

const struct patch_module *patch_module_load(const char **refusal)
{
	if (!functions && !failure) {
		struct paths *paths = memory_map(sizeof(*paths));

		failure = load(paths);
		memory_unmap(paths, sizeof(*paths));
	}
	*refusal = failure;
	return functions;
}
