#include <assert.h>
#include <setjmp.h>
#include <stdio.h>

static sigjmp_buf first, second;
static volatile long saves, jumps, trail;

static void jump(sigjmp_buf target)
{
	jumps++;
	siglongjmp(target, 1);
}

/* Two live jump buffers saved from one frame, each resumed after the other was. */
__attribute__((noinline)) static void zigzag(void)
{
	trail = 0;
	saves++;
	if (sigsetjmp(first, 0)) {
		trail = trail * 10 + 1;
		jump(second);
	}
	saves++;
	if (sigsetjmp(second, 0))
		trail = trail * 10 + 2;
	if (trail < 100000)
		jump(first);
}

int main(void)
{
	for (int i = 0; i < 100; i++) {
		zigzag();
		assert(trail == 121212);
	}
	printf("calls __sigsetjmp %ld\ncalls siglongjmp %ld\nok\n", saves, jumps);
}
