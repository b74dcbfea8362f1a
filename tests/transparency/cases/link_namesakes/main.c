#include <assert.h>
#include <dlfcn.h>
#include <linux/prctl.h>
#include <linux/sched.h>
#include <stdio.h>

typedef long namesake(long, long, long);
namesake clone, longjmp, mlockall, prctl;

extern long step_calls;
long step(long n);

/* Each is given what would mean the most harm to libc's. */
static void call(namesake *as_clone, namesake *as_longjmp, namesake *as_mlockall,
		 namesake *as_prctl)
{
	assert(as_clone(1, 2, CLONE_VM) == 3 + CLONE_VM);
	assert(as_longjmp(1, 2, 3) == 6);
	assert(as_mlockall(1, 20, 300) == 321);
	assert(as_prctl(PR_SET_TSC, PR_TSC_SIGSEGV, 0) == PR_SET_TSC + PR_TSC_SIGSEGV);
}

int main(void)
{
	void *plugin = dlopen("./plugin.so", RTLD_NOW);

	assert(plugin);
	call(clone, longjmp, mlockall, prctl);
	call(dlsym(plugin, "clone"), dlsym(plugin, "longjmp"), dlsym(plugin, "mlockall"),
	     dlsym(plugin, "prctl"));
	for (long i = 0; i < 1000; i++)
		assert(step(i) == i + 1);
	printf("calls step %ld\nok\n", step_calls);
}
