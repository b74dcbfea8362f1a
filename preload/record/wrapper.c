#include "record/wrapper.h"
#include "base/memory.h"

struct wrapper wrappers[MAX_WRAPPERS] __attribute__((aligned(WRAPPER_BYTES)));

static uint32_t wrapper_count;
static const void *plain_probe;

void wrappers_init(const void *plain_entry)
{
	plain_probe = plain_entry;
}

struct wrapper *wrapper_add(struct definition *definition, enum wrapper_role role, uintptr_t target)
{
	if (wrapper_count == MAX_WRAPPERS)
		return NULL;

	struct wrapper *wrapper = &wrappers[wrapper_count++];
	bool is_detailed = definition->hook || definition->value_source != VALUE_SOURCE_NONE;

	*wrapper = (struct wrapper){
		.entry = is_detailed ? arch_enter_general : plain_probe,
		.target = target,
		.definition = definition,
		.role = role,
		.is_detailed = is_detailed,
	};
	memory_touch(wrapper_stub(wrapper));
	return wrapper;
}
