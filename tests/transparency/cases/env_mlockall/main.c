#include <assert.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define USUAL_LIMIT_BYTES (8 << 20)
#define NOBODY 65534

extern long step_calls;
long step(long n);

int main(void)
{
	struct rlimit limit;

	assert(getrlimit(RLIMIT_MEMLOCK, &limit) == 0);
	limit.rlim_cur = limit.rlim_max < USUAL_LIMIT_BYTES ? limit.rlim_max : USUAL_LIMIT_BYTES;
	assert(setrlimit(RLIMIT_MEMLOCK, &limit) == 0);
	/* Root is exempt from the limit. */
	assert(geteuid() != 0 || setuid(NOBODY) == 0);

	void *excess = mmap(NULL, USUAL_LIMIT_BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	assert(mlockall(MCL_CURRENT) == -1 && munmap(excess, USUAL_LIMIT_BYTES) == 0);
	printf("mlockall gives %d\n", mlockall(MCL_CURRENT | MCL_FUTURE));
	for (long i = 0; i < 100000; i++)
		assert(step(i) == i + 1);
	printf("calls step %ld\nok\n", step_calls);
}
