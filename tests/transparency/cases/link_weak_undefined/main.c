#include <assert.h>
#include <dlfcn.h>
#include <stdio.h>

extern long step_calls;
long step(long n);
__attribute__((weak)) long optional_hook(long n);

int main(void)
{
	assert(optional_hook == NULL && dlsym(RTLD_DEFAULT, "optional_hook") == NULL);
	for (long i = 0; i < 1000; i++)
		assert(step(i) == i + 1);
	printf("calls step %ld\nok\n", step_calls);
}
