#include <assert.h>
#include <dlfcn.h>
#include <stdio.h>

extern long step_calls;
long step(long n);

int main(void)
{
	void *copy = dlmopen(LM_ID_NEWLM, "libcase.so", RTLD_LAZY);

	assert(copy);

	long (*other_step)(long) = (long (*)(long))dlsym(copy, "step");

	assert(other_step(1) == 2 && step(2) == 3 && dlclose(copy) == 0);
	printf("calls step %ld\nok\n", step_calls);
}
