#include <assert.h>
#include <stdio.h>

long step(long n);
void finish(void);

int main(void)
{
	for (long i = 0; i < 1000; i++)
		assert(step(i) == i + 1);
	printf("left in the buffer: nothing may flush this");
	finish();
	puts("survived");
}
