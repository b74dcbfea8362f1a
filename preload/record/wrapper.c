#include "record/wrapper.h"
#include "base/memory.h"
#include "base/tables.h"
#include "run/run.h"

struct trace_countdown no_countdowns[TRACE_COUNTDOWNS] MEMORY_LARGE;

static uint32_t wrapper_count;
static const void *plain_probe;

void wrappers_init(const void *plain_entry)
{
	plain_probe = plain_entry;
}

bool wrappers_time_through_slots(void)
{
	for (const struct wrapper *at = wrappers; at < wrappers + wrapper_count; at++)
		if (at->role <= ROLE_TIMED_FROM_EXECUTABLE && !at->definition->patch_rules)
			return true;
	return false;
}

struct wrapper *wrapper_add(struct definition *definition, enum wrapper_role role, uintptr_t target)
{
	if (wrapper_count == MAX_WRAPPERS ||
	    !tables_open(&wrappers[wrapper_count], sizeof(*wrappers)))
		return NULL;

	struct wrapper *wrapper = &wrappers[wrapper_count++];
	bool is_detailed = definition->hook || definition->has_stacks ||
			   definition->value_source != VALUE_SOURCE_NONE;

	*wrapper = (struct wrapper){
		.entry = is_detailed ? arch_enter_general : plain_probe,
		.countdown = no_countdowns,
		.target = target,
		.definition = definition,
		.role = role,
		.has_countdown_stub = run.may_skip && !definition->hook && role != ROLE_CALIBRATION,
		.is_detailed = is_detailed,
	};
	return wrapper;
}
