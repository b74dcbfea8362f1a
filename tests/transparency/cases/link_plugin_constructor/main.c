#include <assert.h>
#include <dlfcn.h>
#include <stdio.h>

extern long step_calls, prepare_calls;

int main(void)
{
	void *plugin = dlopen("./libplugin.so", RTLD_NOW);
	assert(plugin && step_calls == 100);
	assert(dlclose(plugin) == 0);
	printf("calls step %ld\ncalls prepare %ld\nok\n", step_calls, prepare_calls);
}
