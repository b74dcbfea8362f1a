#include "record/wrapper.h"
#include "base/critical.h"
#include "base/memory.h"
#include "run/catalog.h"
#include "run/run.h"

struct function functions[MAX_FUNCTIONS] __attribute__((aligned(FUNCTION_BYTES)));

static uint32_t function_count;
static const void *plain_probe;

void functions_init(const void *plain_entry)
{
	plain_probe = plain_entry;
}

struct function *function_add(struct callee *callee, enum function_role role, uintptr_t target)
{
	if (function_count == MAX_FUNCTIONS)
		return NULL;

	struct function *function = &functions[function_count++];
	bool is_detailed = callee->hook || callee->value_source != VALUE_SOURCE_NONE;

	*function = (struct function){
		.entry = is_detailed ? arch_enter_general : plain_probe,
		.target = target,
		.callee = callee,
		.role = role,
		.is_detailed = is_detailed,
	};
	memory_touch(function_stub(function));
	return function;
}

void callee_count_unlogged(struct callee *callee)
{
	if (!callee->record && !critical_is_active()) {
		critical_enter();
		lock_take(LOCK_CATALOG);
		catalog_definition(callee);
		lock_release(LOCK_CATALOG);
		critical_leave();
	}

	struct trace_definition *record = __atomic_load_n(&callee->record, __ATOMIC_ACQUIRE);

	if (record)
		__atomic_add_fetch(&record->unlogged_calls, 1, __ATOMIC_RELAXED);
	else
		run_count_loss(LOSS_CALLS, 1);
}
