#include <assert.h>
#include <dlfcn.h>
#include <stdio.h>

static long visit(const char *path, int id)
{
	void *plugin = dlopen(path, RTLD_LAZY);
	assert(plugin);
	long (*repeat)(int) = dlsym(plugin, "repeat");
	long calls = repeat(id);
	assert(calls == 10 * id);
	assert(dlclose(plugin) == 0 && dlopen(path, RTLD_LAZY | RTLD_NOLOAD) == NULL);
	return calls;
}

int main(void)
{
	long first = 0, other = 0;
	for (int i = 0; i < 50; i++) {
		first += visit("./libone.so", 1);
		other += visit("./libtwo.so", 2);
	}
	printf("calls first %ld\ncalls other %ld\nok\n", first, other);
}
