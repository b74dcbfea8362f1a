/* Spends its time in a method of its own, in a library's hidden function, or in one dense call. */
#include "../annotate/burn.h"
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

extern "C" void outer(void);
extern "C" int tiny(int number);

namespace shop
{
struct Till {
	APART static void add(int, char)
	{
		FOR_MS(3 * BURN_MS)
		SPIN();
	}
};
} // namespace shop

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	if (!strcmp(mode, "library")) {
		outer();
	} else if (!strcmp(mode, "open")) {
		((void (*)(void))dlsym(dlopen(argv[2], RTLD_NOW), "outer"))();
	} else if (!strcmp(mode, "dense")) {
		for (int i = 0; i < 100000000; i++)
			tiny(i);
	} else {
		shop::Till::add(1, 'a');
	}
	for (int i = 1; i < argc; i++)
		printf("[%s]", argv[i]);
	return getppid() == -1;
}
