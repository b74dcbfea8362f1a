#include "base/own_stack.h"
#include "arch/arch.h"
#include "base/memory.h"

/* Our deepest work needs a fraction of this. The rest is for the handler of a trap. */
#define STACK_BYTES (64 << 10)

/* It lies at the top of its stack. There are as many as threads have ever needed at once. */
struct own_stack {
	uint64_t next_free;
} __attribute__((aligned(64)));

/*
 * The low bits of this word give the end of the first free stack. The count above them tells one
 * that has been taken and has come back.
 */
static uint64_t free_stacks;
#define END_ALIGNMENT 4096
#define ONE_CHANGE (1ULL << 40)

static __thread bool is_on_own_stack;

static bool replace_first(uint64_t *word, uint64_t first)
{
	/* A stack's last user has finished with it before the next takes it. */
	return __atomic_compare_exchange_n(&free_stacks, word,
					   (*word / ONE_CHANGE + 1) * ONE_CHANGE + first, true,
					   __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}

static struct own_stack *take_stack(void)
{
	for (uint64_t word = __atomic_load_n(&free_stacks, __ATOMIC_ACQUIRE); word % ONE_CHANGE;) {
		struct own_stack *stack =
			(struct own_stack *)(word % ONE_CHANGE * END_ALIGNMENT) - 1;

		if (replace_first(&word, __atomic_load_n(&stack->next_free, __ATOMIC_RELAXED)))
			return stack;
	}

	char *memory = memory_map(STACK_BYTES);

	return memory ? (struct own_stack *)(memory + STACK_BYTES) - 1 : NULL;
}

static void give_back(struct own_stack *stack)
{
	uint64_t word = __atomic_load_n(&free_stacks, __ATOMIC_RELAXED);

	do
		__atomic_store_n(&stack->next_free, word % ONE_CHANGE, __ATOMIC_RELAXED);
	while (!replace_first(&word, (uintptr_t)(stack + 1) / END_ALIGNMENT));
}

void own_stack_run(void (*work)(void *context), void *context)
{
	struct own_stack *stack = is_on_own_stack ? NULL : take_stack();

	if (!stack) {
		work(context);
		return;
	}
	is_on_own_stack = true;
	arch_call_on_stack(context, work, stack);
	is_on_own_stack = false;
	give_back(stack);
}
