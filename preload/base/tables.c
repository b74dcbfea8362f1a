#include "base/tables.h"
#include "arch/layout.h"
#include "base/allowance.h"
#include "base/sys.h"

/* A whole number of pages on every CPU. */
#define STEP_BYTES (64 << 10)
#define STEPS (TABLES_BYTES / STEP_BYTES)

_Static_assert(TABLES_BYTES % STEP_BYTES == 0, "the last step must end with the tables");

extern char arch_tables[] __attribute__((visibility("hidden")));

static bool is_open[STEPS];

static bool open_steps(size_t first, size_t count)
{
	size_t bytes = count * STEP_BYTES;

	if (!allowance_take(ALLOWANCE_DATA, bytes))
		return false;
	if (sys(SYS_mprotect, arch_tables + first * STEP_BYTES, bytes, PROT_READ | PROT_WRITE)) {
		allowance_give_back(ALLOWANCE_DATA, bytes);
		return false;
	}
	for (size_t step = first; step < first + count; step++)
		/* Pairs with open_step(): the memory is writable before anyone relies on it. */
		__atomic_store_n(&is_open[step], true, __ATOMIC_RELEASE);
	return true;
}

static bool open_step(size_t step)
{
	return __atomic_load_n(&is_open[step], __ATOMIC_ACQUIRE) || open_steps(step, 1);
}

bool tables_open(const void *entry, size_t bytes)
{
	size_t offset = (const char *)entry - arch_tables;

	return open_step(offset / STEP_BYTES) && open_step((offset + bytes - 1) / STEP_BYTES);
}

void tables_reserve(void)
{
	static bool is_done;

	if (!is_done)
		is_done = open_steps(0, STEPS);
}
