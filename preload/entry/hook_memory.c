/*
 * mlockall(MCL_CURRENT) fails if the whole address space exceeds RLIMIT_MEMLOCK, and our tables
 * alone exceed the usual limit. So where it fails, the program's own mappings are locked one by
 * one.
 */
#include "base/memory.h"
#include "base/sys.h"
#include "entry/hooks.h"
#include "run/run.h"
#include "shared/text/text.h"
#include "space/space.h"

#define PIECE_BYTES 512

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

static bool lock_listed(const char *line, int flags)
{
	uint64_t start;
	uint64_t end;
	const char *dash = text_read_number(line, 16, &start);

	return dash && text_read_number(dash + 1, 16, &end) &&
	       (!is_programs(start, end) || lock_range(start, end, flags));
}

/* The list is read in pieces, since a buffer that grew would change it. */
static bool lock_all_listed(int maps, int flags)
{
	char piece[PIECE_BYTES];
	char start_of_line[sizeof("ffffffffffffffff-ffffffffffffffff")];
	struct text line = text_over(start_of_line, sizeof(start_of_line));
	long bytes;

	while ((bytes = sys(SYS_read, maps, piece, sizeof(piece))) > 0)
		for (const char *at = piece; at < piece + bytes; at++) {
			if (*at != '\n')
				text_add_bytes(&line, at, 1);
			else if (lock_listed(start_of_line, flags))
				line = text_over(start_of_line, sizeof(start_of_line));
			else
				return false;
		}
	return bytes == 0;
}

static bool lock_programs_mappings(int flags)
{
	int maps = sys_open("/proc/self/maps", O_RDONLY, 0);

	if (maps < 0)
		return false;

	bool is_locked = lock_all_listed(maps, flags);

	sys_close(maps);
	if (!is_locked) {
		sys(SYS_munlockall);
		return false;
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
