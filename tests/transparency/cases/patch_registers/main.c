#include <assert.h>
#include <stdio.h>

/* Enough to fill the ring several times. */
#define CALLS 50000

long count_changes(void);

int main(void)
{
	for (long i = 0; i < CALLS; i++)
		assert(count_changes() == 0);
	printf("calls untouching %d\nok\n", CALLS);
}
