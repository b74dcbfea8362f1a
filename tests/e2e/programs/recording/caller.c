/* Usage: caller SHAPE COUNT */
#include "callees.h"
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static void loop(long count)
{
	for (long i = 0; i < count; i++)
		leaf(i);
}

static void mixed(long count)
{
	for (long i = 0; i < count; i++) {
		leaf(i);
		calls_leaf_twice(i);
		apply(leaf, i);
	}
}

static void aliases(long count)
{
	for (long i = 0; i < count; i++)
		same_code_as_leaf(same_code_as_leaf(leaf(i)));
}

static void four_sites(long count)
{
	for (long i = 0; i < count; i++) {
		leaf(0);
		leaf(1);
		leaf(2);
		leaf(3);
	}
}

static void recurse(long count)
{
	ping(count);
}

static __attribute__((noinline)) void nap_from_deeper(long count)
{
	volatile char depth[256];

	for (long i = 0; i < count; i++) {
		nap_or_jump(NULL);
		depth[i % sizeof(depth)] = 0;
	}
}

static void jump_then_nap(long count)
{
	static jmp_buf target;

	if (!setjmp(target))
		nap_or_jump(&target);
	nap_from_deeper(count);
	leaf(0);
}

static void reload(long count)
{
	for (long i = 0; i < count; i++) {
		void *library = dlopen("./libplugin.so", RTLD_LAZY | RTLD_DEEPBIND);
		long (*function)(long) = library ? dlsym(library, "calls_leaf_twice") : NULL;

		if (!function || function(i) != i + 3 || dlclose(library) != 0)
			abort();
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(long count);
	} shapes[] = {
		{ "loop", loop },	{ "mixed", mixed },
		{ "aliases", aliases }, { "four-sites", four_sites },
		{ "recurse", recurse }, { "jump-then-nap", jump_then_nap },
		{ "reload", reload },
	};

	for (size_t i = 0; argc == 3 && i < sizeof(shapes) / sizeof(*shapes); i++) {
		if (strcmp(argv[1], shapes[i].name) == 0) {
			shapes[i].run(strtol(argv[2], NULL, 10));
			return 0;
		}
	}
	return 2;
}
