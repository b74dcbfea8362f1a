#include <assert.h>
#include <dlfcn.h>
#include <stdio.h>

int main(void)
{
	void *library = dlopen("./libcase.so", RTLD_NOW);
	assert(library);
	long (*step)(long) = dlsym(library, "step");
	assert(step && step == dlsym(library, "step"));
	for (long i = 0; i < 1000; i++)
		assert(step(i) == i + 1);
	printf("calls step %ld\nok\n", *(long *)dlsym(library, "step_calls"));
}
