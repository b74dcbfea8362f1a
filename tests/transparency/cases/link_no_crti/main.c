#include <assert.h>
#include <dlfcn.h>
#include <stdio.h>

extern long step_calls;

int main(void)
{
	void *plugin = dlopen("./plugin.so", RTLD_LAZY);

	assert(plugin);

	long (*count_to)(long) = (long (*)(long))dlsym(plugin, "count_to");

	assert(count_to(10000) == 10000);
	printf("calls step %ld\nok\n", step_calls);
}
