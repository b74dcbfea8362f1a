#include "elf/system.h"
#include "base/memory.h"
#include "base/sys.h"
#include "elf/dynamic.h"
#include "elf/object.h"
#include "shared/format/attachment.h"
#include "shared/format/liveness.h"
#include <string.h>
#include <unistd.h>

struct system_functions system_functions;

static uintptr_t thread_to_pointer;
static uintptr_t pointer_to_errno;

static bool find_tables(const char *name, struct dynamic *dynamic)
{
	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
		const char *slash = strrchr(map->l_name, '/');

		if (strcmp(slash ? slash + 1 : map->l_name, name) == 0) {
			dynamic_parse(dynamic, map->l_addr, map->l_ld);
			return true;
		}
	}
	return false;
}

bool system_init(void)
{
	struct system_functions *found = &system_functions;
	struct dynamic tables;

	if (find_tables("linux-vdso.so.1", &tables)) {
		found->vdso_clock_gettime = dynamic_find_address(&tables, ARCH_VDSO_CLOCK_GETTIME);
		found->vdso_gettimeofday = dynamic_find_address(&tables, ARCH_VDSO_GETTIMEOFDAY);
	}
	if (!find_tables("libc.so.6", &tables))
		return false;
	found->iterate_objects = dynamic_find_address(&tables, "dl_iterate_phdr");
	found->find_object = dynamic_find_address(&tables, "_dl_find_object");
	if (!found->find_object)
		found->describe_address = dynamic_find_address(&tables, "_dl_addr")
						  ?: dynamic_find_address(&tables, "dladdr1");
	found->at_exit = dynamic_find_address(&tables, "__cxa_atexit");
	found->at_fork = dynamic_find_address(&tables, "__register_atfork");
	found->auxiliary_value = dynamic_find_address(&tables, "getauxval");
	found->own_thread = dynamic_find_address(&tables, "pthread_self");
	if (!found->iterate_objects || !found->at_exit || !found->at_fork ||
	    !found->auxiliary_value || !found->own_thread)
		return false;
	page_bytes = found->auxiliary_value(AT_PAGESZ);
	thread_to_pointer = arch_thread_pointer() - found->own_thread();

	int *(*find_errno)(void) = dynamic_find_address(&tables, "__errno_location");

	if (find_errno)
		pointer_to_errno = (uintptr_t)find_errno() - arch_thread_pointer();
	return true;
}

int system_errno(void)
{
	return pointer_to_errno ? *(const int *)(arch_thread_pointer() + pointer_to_errno) : 0;
}

/* Before glibc 2.36, `ld.so ./app` leaves __libc_stack_end at the loader's own arguments. */
char **system_arguments(void)
{
	struct dynamic tables;

	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
		if (map->l_addr != system_loader_bias())
			continue;
		dynamic_parse(&tables, map->l_addr, map->l_ld);

		char ***arguments = dynamic_find_address(&tables, "_dl_argv");

		return arguments ? *arguments : NULL;
	}
	return NULL;
}

bool system_is_bystander(void)
{
	struct dynamic tables;

	dynamic_parse(&tables, _r_debug.r_map->l_addr, _r_debug.r_map->l_ld);
	return dynamic_find_address(&tables, LIVENESS_BYSTANDER_SYMBOL);
}

bool system_came_by_dlopen(void)
{
	bool is_past_loader = false;

	/* A preload comes before the loader in its list, and starts before libc sets `environ`. */
	for (const struct link_map *map = _r_debug.r_map; map && map->l_ld != _DYNAMIC;
	     map = map->l_next)
		is_past_loader |= map->l_addr == system_loader_bias();
	return is_past_loader && __environ;
}

bool system_came_by_attach(void)
{
	return strncmp(system_own_path(), ATTACH_PATH_PREFIX, strlen(ATTACH_PATH_PREFIX)) == 0;
}

const char *system_own_path(void)
{
	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next)
		if (map->l_ld == _DYNAMIC)
			return map->l_name;
	return "/";
}

uintptr_t system_loader_bias(void)
{
	return _r_debug.r_ldbase;
}

uintptr_t system_thread_pointer_of(uintptr_t thread)
{
	return thread + thread_to_pointer;
}

/* The loader keeps the pointer among the settings that it makes read-only after relocation. */
bool system_move_auxiliary_vector(const void *from, const void *to)
{
	const Elf64_Ehdr *file = (const Elf64_Ehdr *)system_loader_bias();
	struct object loader;
	bool moved = false;

	object_parse(&loader, system_loader_bias(),
		     (const Elf64_Phdr *)((const char *)file + file->e_phoff), file->e_phnum);

	const Elf64_Phdr *settings = object_segment(&loader, PT_GNU_RELRO, NULL);

	if (!settings)
		return false;

	uintptr_t start = loader.load_bias + settings->p_vaddr;

	for (uintptr_t at = start + -start % sizeof(at); at < start + settings->p_memsz;
	     at += sizeof(at))
		if (*(const void **)at == from)
			moved |= object_replace_word(&loader, at, (uintptr_t)from, (uintptr_t)to);
	object_protect(&loader);
	return moved;
}
