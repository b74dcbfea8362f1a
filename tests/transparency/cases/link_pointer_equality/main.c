#include <assert.h>
#include <dlfcn.h>
#include <stdio.h>

typedef long (*function)(long);

extern long step_calls;
long step(long n);
function step_address(void);
const function *library_table(void);

static volatile function program_table[] = { step };

int main(void)
{
	volatile function seen[] = { step, program_table[0], step_address(), library_table()[0],
				     (function)dlsym(RTLD_DEFAULT, "step") };
	for (int way = 0; way < 5; way++) {
		assert(seen[way] == seen[0]);
		for (long i = 0; i < 100; i++)
			assert(seen[way](i) == i + 1);
	}
	printf("calls step %ld\nok\n", step_calls);
}
