#include <assert.h>
#include <dlfcn.h>
#include <stdio.h>

int main(void)
{
	void *plugin[] = { dlopen("./libone.so", RTLD_LAZY | RTLD_LOCAL),
			   dlopen("./libtwo.so", RTLD_LAZY | RTLD_LOCAL) };
	assert(plugin[0] && plugin[1]);
	for (int id = 1; id <= 2; id++) {
		int (*ask)(void) = dlsym(plugin[id - 1], "ask");
		for (int i = 0; i < 100 * id; i++)
			assert(ask() == 10 * id);
		printf("calls identity %ld\n", *(long *)dlsym(plugin[id - 1], "identity_calls"));
	}
	puts("ok");
}
