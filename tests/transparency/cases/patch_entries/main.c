#include <assert.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <unwind.h>

#include "shapes.h"

enum {
	TRAP_FLAG = 0x100,
	ROUNDS = 100,
	STEPPED_ROUNDS = 2,
	JUMP_OPCODE = 0xe9,
	INDIRECT_OPCODE = 0xff
};

void run_in_program(long number);
void run_in_library(long number);

static volatile uintptr_t address_in_main;
static volatile long traps;

static _Unwind_Reason_Code look_for_main(struct _Unwind_Context *frame, void *found)
{
	*(int *)found |= _Unwind_GetIP(frame) == address_in_main;
	return _URC_NO_REASON;
}

static int unwinds_to_main(void)
{
	int found = 0;

	_Unwind_Backtrace(look_for_main, &found);
	return found;
}

/* Only a lone jump, in padding or in an island, may lack unwind information. */
static void on_trap(int number, siginfo_t *info, void *context)
{
	const uint8_t *next = (const uint8_t *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
	struct {
		void *text, *data, *function;
	} bases;
	const void *_Unwind_Find_FDE(const void *address, void *bases);

	assert(number == SIGTRAP && info);
	if (_Unwind_Find_FDE(next, &bases))
		assert(unwinds_to_main());
	else
		assert(*next == JUMP_OPCODE || *next == INDIRECT_OPCODE);
	traps++;
}

__attribute__((noinline)) static void run_stepwise(long number)
{
	address_in_main = (uintptr_t)__builtin_return_address(0);
	assert(unwinds_to_main()); /* The unwinder's first run is not safe in a handler. */
	__builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | TRAP_FLAG);
	run_in_program(number);
	run_in_library(number);
	__builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~TRAP_FLAG);
}

#define PRINT(name) printf("calls %s %d\n", #name, 2 * ROUNDS);

int main(void)
{
	sigaction(SIGTRAP, &(struct sigaction){ .sa_sigaction = on_trap, .sa_flags = SA_SIGINFO },
		  NULL);
	for (long i = STEPPED_ROUNDS; i < ROUNDS; i++) {
		run_in_program(i);
		run_in_library(i);
	}
	for (long i = 0; i < STEPPED_ROUNDS; i++)
		run_stepwise(i);
	assert(traps);
	EACH_SHAPE(PRINT)
	puts("ok");
}
