/*
 * mlockall(MCL_CURRENT) fails if the whole address space exceeds RLIMIT_MEMLOCK, and our tables
 * alone exceed the usual limit. So where it fails, the program's own mappings are locked one by
 * one.
 */
#include "base/file.h"
#include "base/memory.h"
#include "base/sys.h"
#include "entry/hooks.h"
#include "run/run.h"
#include "run/space.h"
#include "shared/text/text.h"
#include <string.h>

#pragma GCC visibility push(hidden)
extern const char __ehdr_start[], _end[];
#pragma GCC visibility pop

static bool is_programs(uint64_t start, uint64_t end)
{
	bool is_library = start < (uintptr_t)_end && end > (uintptr_t)__ehdr_start;
	bool is_trace = start == (uintptr_t)run.header || start == (uintptr_t)space_at(0);

	/* The vsyscall page is listed, but is no mapping. */
	return !is_library && !is_trace && (int64_t)start >= 0;
}

/* Only the first call can fail for the limit alone: the second also fails on a guard page. */
static bool lock_range(uint64_t start, uint64_t end, int flags)
{
	if (sys(SYS_mlock2, start, end - start, MLOCK_ONFAULT) != 0)
		return false;
	if (!(flags & MCL_ONFAULT))
		sys(SYS_mlock, start, end - start);
	return true;
}

static bool lock_programs_mappings(int flags)
{
	char *maps;
	size_t bytes;
	uint64_t start;
	uint64_t end;

	if (file_read_whole("/proc/self/maps", &maps, &bytes) != 0)
		return false;
	for (const char *at = maps;
	     (at = text_read_number(at, 16, &start)) && (at = text_read_number(at + 1, 16, &end)) &&
	     (at = strchr(at, '\n'));
	     at++) {
		if (is_programs(start, end) && !lock_range(start, end, flags)) {
			sys(SYS_munlockall);
			return false;
		}
	}
	return !(flags & MCL_FUTURE) || sys(SYS_mlockall, flags & ~MCL_CURRENT) == 0;
}

uintptr_t hook_mlockall(uintptr_t flags, uintptr_t second, uintptr_t third, uintptr_t fourth,
			uintptr_t caller, const struct definition *definition)
{
	(void)second, (void)third, (void)fourth, (void)caller;
	if (flags & MCL_FUTURE)
		memory_stay_unlocked();
	if (sys(SYS_mlockall, (int)flags) == -ENOMEM && lock_programs_mappings((int)flags))
		return 0;
	return ((int (*)(int))definition->address)((int)flags);
}
