#include "../../common/coroutines.h"

static char stack[COROUTINES][STACK_BYTES];

static void resume(int id)
{
	swapcontext(&scheduler, &context[id]);
}

int main(void)
{
	for (int id = 0; id < COROUTINES; id++)
		create(id, stack[id]);
	run_all(resume);
}
