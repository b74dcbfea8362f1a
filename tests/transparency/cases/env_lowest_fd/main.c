#include <assert.h>
#include <fcntl.h>
#include <stdio.h>

extern long step_calls;
long step(long n);

int main(void)
{
	for (int fd = 3; fd < 3 + 64; fd++) {
		for (long i = 0; i < 100; i++)
			assert(step(i) == i + 1);
		assert(open("/dev/null", O_RDONLY) == fd);
	}
	printf("calls step %ld\nok\n", step_calls);
}
