#include <assert.h>
#include <setjmp.h>
#include <stdio.h>

extern long apply_calls;
int apply(int (*callback)(int), int n);

static jmp_buf escape;
static int escaped;

static int leave(int n)
{
	longjmp(escape, n);
}

static int repeat(int times)
{
	if (setjmp(escape))
		escaped++;
	if (escaped < times) {
		apply(leave, 1);
		assert(!"apply returned");
	}
	return escaped;
}

int main(void)
{
	assert(apply(repeat, 1000000) == 1000001);
	printf("calls apply %ld\nok\n", apply_calls);
}
