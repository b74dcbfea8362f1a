#include "base/allowance.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/sys.h"
#include "shared/text/text.h"
#include <sys/resource.h>

/* We take at most one such part of a limit, and never the last. */
#define PARTS_OF_LIMIT 8
#define STATM_BYTES 160

static const struct limit {
	enum allowance_use use;
	int resource;
	size_t least_bytes; /* No run can do with less, so this much is taken without asking. */
	int statm_field;    /* the pages in use, counted from 0; see proc_pid_statm(5) */
} limits[] = {
	{ ALLOWANCE_ADDRESSES, RLIMIT_AS, 4 << 20, 0 },
	{ ALLOWANCE_DATA, RLIMIT_DATA, 2 << 20, 5 },
};

#define LIMIT_COUNT (sizeof(limits) / sizeof(*limits))

static size_t taken_bytes[LIMIT_COUNT];

/* By the program and us together. 0 without /proc. */
static uint64_t used_bytes(const struct limit *limit)
{
	char statm[STATM_BYTES];
	uint64_t pages = 0;

	file_read_short("/proc/self/statm", statm, sizeof(statm));

	const char *at = text_read_number(statm, 10, &pages);

	for (int field = 0; at && *at && field < limit->statm_field; field++)
		at = text_read_number(at + 1, 10, &pages);
	return at ? pages * page_bytes : 0;
}

/* The program may change a limit at any time, so it is read afresh. */
static bool permits(const struct limit *limit, size_t total_bytes, size_t new_bytes)
{
	struct rlimit value = { .rlim_cur = RLIM_INFINITY };

	if (total_bytes > limit->least_bytes)
		sys(SYS_prlimit64, 0, limit->resource, NULL, &value);
	if (value.rlim_cur == RLIM_INFINITY)
		return true;

	uint64_t part_bytes = value.rlim_cur / PARTS_OF_LIMIT;

	return total_bytes <= part_bytes &&
	       used_bytes(limit) + new_bytes <= value.rlim_cur - part_bytes;
}

bool allowance_take(enum allowance_use use, size_t bytes)
{
	bool is_permitted = true;

	bytes = page_ceiling(bytes);
	for (size_t i = 0; i < LIMIT_COUNT; i++)
		if (use & limits[i].use)
			is_permitted &= permits(
				&limits[i],
				__atomic_add_fetch(&taken_bytes[i], bytes, __ATOMIC_RELAXED),
				bytes);
	if (!is_permitted)
		allowance_give_back(use, bytes);
	return is_permitted;
}

void allowance_give_back(enum allowance_use use, size_t bytes)
{
	for (size_t i = 0; i < LIMIT_COUNT; i++)
		if (use & limits[i].use)
			__atomic_sub_fetch(&taken_bytes[i], page_ceiling(bytes), __ATOMIC_RELAXED);
}
