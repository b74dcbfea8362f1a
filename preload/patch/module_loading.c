#include "patch/module_loading.h"
#include "base/memory.h"
#include "base/sys.h"
#include "elf/objects.h"
#include "patch/private_library.h"
#include "shared/text/span.h"
#include "shared/text/text.h"
#include <limits.h>
#include <string.h>

#define MODULE_FILE "libtscprof-patch.so"

#define NO_DECODER "the Zydis library, which " MODULE_FILE " needs, could not be loaded"

#if defined(__x86_64__) && !defined(HAVE_ZYDIS)
#define NO_MODULE "this tscprof was built without Zydis 4, which patching needs"
#else
#define NO_MODULE MODULE_FILE " could not be loaded from beside libtscprof.so"
#endif

static const struct patch_module *functions;
static const char *failure;

/* Too large for a thread's stack. */
struct paths {
	char wanted[PATH_MAX];
	char resolved[PATH_MAX];
	struct span origin; /* the module's directory */
};

/* Empty for no path, or one without a slash. */
static struct span directory_of(const char *path)
{
	const char *slash = path ? strrchr(path, '/') : NULL;

	return slash ? (struct span){ path, slash + 1 } : span_of("");
}

static bool map_from(struct object *library, struct span directory, const char *name,
		     struct paths *paths)
{
	struct text path = text_over(paths->wanted, sizeof(paths->wanted));

	if (span_is_empty(directory))
		return false;
	if (span_take(&directory, "$ORIGIN") || span_take(&directory, "${ORIGIN}"))
		text_add_bytes(&path, paths->origin.at, span_bytes(paths->origin));
	text_add_bytes(&path, directory.at, span_bytes(directory));
	text_add(&path, "/");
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

static bool map_module(struct object *module, const char *neighbour, struct paths *paths)
{
	paths->origin = directory_of(neighbour);
	return map_from(module, paths->origin, MODULE_FILE, paths);
}

static bool is_within_directory(char character)
{
	return character != ':';
}

static bool map_decoder(struct object *decoder, const struct object *module, const char *name,
			struct paths *paths)
{
	struct span run_path = span_of(private_library_text(module, DT_RUNPATH) ?: private_library_text(module, DT_RPATH) ?: "");

	if (map_from(decoder, paths->origin, name, paths))
		return true;
	do {
		if (map_from(decoder, span_take_while(&run_path, is_within_directory), name, paths))
			return true;
	} while (span_take(&run_path, ":"));
	return map_from(decoder, directory_of(objects_libc()->path), name, paths);
}

/* `decoder` is NULL if none was mapped. A module that has it built in needs none. */
static const char *link_module(struct object *module, struct object *decoder)
{
	if (private_library_text(module, DT_NEEDED) &&
	    !(decoder && private_library_link(decoder, NULL)))
		return NO_DECODER;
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
	if (!map_module(&module, objects_own()->path, paths) &&
	    !map_module(&module, follow_links(objects_own()->path, paths), paths))
		return NO_MODULE;

	const char *name = private_library_text(&module, DT_NEEDED);

	return link_module(&module,
			   name && map_decoder(&decoder, &module, name, paths) ? &decoder : NULL);
}

void patch_module_adopt(int module_fd, int decoder_fd)
{
	struct object module;
	struct object decoder;
	bool has_decoder = private_library_map(&decoder, decoder_fd);

	failure = private_library_map(&module, module_fd)
			  ? link_module(&module, has_decoder ? &decoder : NULL)
			  : NO_MODULE;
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
