#include <assert.h>
#include <stdio.h>

extern long stack_offset_calls;
long call_at_offset(long offset);

int main(void)
{
	for (int i = 0; i < 100; i++)
		for (long offset = 0; offset < 64; offset += 8)
			assert(call_at_offset(offset) == offset);
	printf("calls stack_offset %ld\nok\n", stack_offset_calls);
}
