#include "base/own_stack.h"
#include "arch/arch.h"
#include "base/memory.h"

/* Our deepest work needs a fraction of this. The rest is for the handler of a trap. */
#define STACK_BYTES (64 << 10)

/* It lies at the top of its stack. There are as many as threads have ever needed at once. */
struct own_stack {
	struct own_stack *next;
	bool is_taken;
} __attribute__((aligned(64)));

static struct own_stack *stacks;
static __thread bool is_on_own_stack;

static struct own_stack *take_stack(void)
{
	struct own_stack *stack = __atomic_load_n(&stacks, __ATOMIC_ACQUIRE);

	/* Pairs with the release in own_stack_run(). */
	for (; stack; stack = stack->next)
		if (!__atomic_exchange_n(&stack->is_taken, true, __ATOMIC_ACQUIRE))
			return stack;

	char *memory = memory_map(STACK_BYTES);

	if (!memory)
		return NULL;
	stack = (struct own_stack *)(memory + STACK_BYTES) - 1;
	stack->is_taken = true;
	/* Pairs with the load above. */
	while (!__atomic_compare_exchange_n(&stacks, &stack->next, stack, true, __ATOMIC_RELEASE,
					    __ATOMIC_RELAXED))
		continue;
	return stack;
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
	__atomic_store_n(&stack->is_taken, false, __ATOMIC_RELEASE);
}
