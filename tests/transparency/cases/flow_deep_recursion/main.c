#include <assert.h>
#include <stdio.h>

extern long ping_calls, pong_calls;
long ping(long depth);

int main(void)
{
	assert(ping(100000) == 150000);
	printf("calls ping %ld\ncalls pong %ld\nok\n", ping_calls, pong_calls);
}
