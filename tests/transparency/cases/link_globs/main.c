#include <assert.h>
#include <stdio.h>

extern long foo_add_calls, foo_sub_calls;
long foo_add(long n);
long foo_sub(long n);
long not_foo_add(long n);

int main(void)
{
	for (long i = 0; i < 100; i++)
		assert(not_foo_add(foo_sub(foo_sub(foo_add(i)))) == 7 - i);
	printf("calls foo_add %ld\ncalls foo_sub %ld\nok\n", foo_add_calls, foo_sub_calls);
}
