#include <assert.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <unwind.h>

enum {
	TRAP_FLAG = 0x100,
	STEPPED_CALLS = 160
};

extern atomic_long step_calls;
long step(long n);

/* Main and the handler draw on one budget, so the total does not depend on the instructions. */
static atomic_long budget = 100000;
static volatile long traps, calling_trap;
static volatile uintptr_t address_in_main;

static int spend(void)
{
	long ticket = budget--;

	if (ticket > 0)
		assert(step(ticket) == ticket + 1);
	return ticket > 0;
}

static _Unwind_Reason_Code look_for_main(struct _Unwind_Context *frame, void *found)
{
	*(int *)found |= _Unwind_GetIP(frame) == address_in_main;
	return _URC_NO_REASON;
}

static void on_trap(int number)
{
	int found = 0;

	_Unwind_Backtrace(look_for_main, &found);
	assert(number == SIGTRAP && found);
	if (++traps == calling_trap)
		spend();
}

__attribute__((noinline)) static void spend_stepwise(void)
{
	address_in_main = (uintptr_t)__builtin_return_address(0);
	on_trap(SIGTRAP); /* The unwinder's first run is not safe in a handler. */
	__builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | TRAP_FLAG);
	for (int i = 0; i < STEPPED_CALLS; i++) {
		/* In each round the handler makes its call one instruction later. */
		calling_trap = traps + i;
		spend();
	}
	__builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~TRAP_FLAG);
}

int main(void)
{
	signal(SIGTRAP, on_trap);
	spend_stepwise();
	assert(traps > STEPPED_CALLS);
	while (spend())
		continue;
	printf("calls step %ld\nok\n", (long)step_calls);
}
