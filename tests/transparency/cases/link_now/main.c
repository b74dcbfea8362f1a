#include <assert.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <unistd.h>

extern long step_calls;
long step(long n);

/* Has the kernel store a byte's own value back into it. */
static int writable(void *address)
{
	int ends[2];
	assert(pipe(ends) == 0 && write(ends[1], address, 1) == 1);
	return read(ends[0], address, 1) == 1 || errno != EFAULT;
}

int main(void)
{
	for (long i = 0; i < 1000; i++)
		assert(step(i) == i + 1);
	assert(writable(&step_calls));
	assert(!writable(_DYNAMIC)); /* in the RELRO page, next to the GOT */
	printf("calls step %ld\nok\n", step_calls);
}
