#include "base/ledger.h"
#include "base/memory.h"
#include "base/sys.h"

struct attach_ledger *ledger;

bool ledger_begin(void)
{
	ledger = memory_map(sizeof(*ledger));
	return ledger;
}

/* What finds no room is never unmapped. */
static void add(struct attach_mapping mapping)
{
	for (uint64_t i = 0; i < ATTACH_MAX_MAPPINGS; i++) {
		struct attach_mapping *entry = &ledger->list[i];
		uint64_t count = i;
		uint64_t unused = 0;

		__atomic_compare_exchange_n(&ledger->count, &count, i + 1, false, __ATOMIC_SEQ_CST,
					    __ATOMIC_RELAXED);
		if (entry->start ||
		    !__atomic_compare_exchange_n(&entry->start, &unused, mapping.start, false,
						 __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
			continue;
		entry->only_in_pid = mapping.only_in_pid;
		__atomic_store_n(&entry->bytes, mapping.bytes, __ATOMIC_SEQ_CST);
		return;
	}
}

/*
 * This comes before the addresses are given up, since the program may get them next. A mapping that
 * loses only a part is forgotten whole, for the same reason. Returns whether there was one.
 */
static bool forget(uintptr_t address)
{
	for (uint64_t i = 0; i < __atomic_load_n(&ledger->count, __ATOMIC_SEQ_CST); i++) {
		struct attach_mapping *entry = &ledger->list[i];
		uint64_t start = __atomic_load_n(&entry->start, __ATOMIC_SEQ_CST);

		/* The second look at the start shows that the size is that mapping's own. */
		if (address - start < __atomic_load_n(&entry->bytes, __ATOMIC_SEQ_CST) &&
		    start == __atomic_load_n(&entry->start, __ATOMIC_SEQ_CST) &&
		    __atomic_exchange_n(&entry->bytes, 0, __ATOMIC_SEQ_CST)) {
			__atomic_store_n(&entry->start, 0, __ATOMIC_SEQ_CST);
			return true;
		}
	}
	return false;
}

static long map(long hint, long bytes, long access, long flags, long fd, long offset)
{
	long start = arch_system_call(SYS_mmap, hint, bytes, access, flags, fd, offset);
	bool is_counter_page = flags & MAP_SHARED && !(access & PROT_WRITE);

	/* A fixed mapping goes inside one that is listed already. */
	if (start >= 0 && !(flags & MAP_FIXED))
		add((struct attach_mapping){ start, bytes, is_counter_page ? sys_pid() : 0 });
	return start;
}

static long remap(long old, long old_bytes, long bytes, long flags, long place)
{
	bool was_listed = old_bytes && forget(old);
	long start = arch_system_call(SYS_mremap, old, old_bytes, bytes, flags, place, 0);

	if (start < 0 && was_listed)
		add((struct attach_mapping){ old, old_bytes, 0 });
	/* What is moved to a fixed place has become the program's code. */
	if (start >= 0 && !(flags & MREMAP_FIXED))
		add((struct attach_mapping){ start, bytes, 0 });
	return start;
}

long ledger_call(long number, long a, long b, long c, long d, long e, long f)
{
	if (number == SYS_mmap)
		return map(a, b, c, d, e, f);
	if (number == SYS_mremap)
		return remap(a, b, c, d, e);
	if (number == SYS_munmap)
		forget(a);
	return arch_system_call(number, a, b, c, d, e, f);
}

void ledger_end(void)
{
	const struct attach_ledger *ended = ledger;

	if (!ended)
		return;
	ledger = NULL;
	for (const struct attach_mapping *at = ended->list; at < ended->list + ended->count; at++)
		if (at->bytes && (!at->only_in_pid || at->only_in_pid == sys_pid()))
			sys(SYS_munmap, at->start, at->bytes);
	sys(SYS_munmap, ended, sizeof(*ended));
}
