#include "../../common/coroutines.h"
#include <string.h>

static char stack[STACK_BYTES], saved[COROUTINES][STACK_BYTES];

static void resume(int id)
{
	memcpy(stack, saved[id], STACK_BYTES);
	swapcontext(&scheduler, &context[id]);
	memcpy(saved[id], stack, STACK_BYTES);
}

int main(void)
{
	for (int id = 0; id < COROUTINES; id++) {
		create(id, stack);
		memcpy(saved[id], stack, STACK_BYTES);
	}
	run_all(resume);
}
