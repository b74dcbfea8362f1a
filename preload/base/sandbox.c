#include "base/sandbox.h"
#include "base/memory.h"
#include "base/sys.h"
#include <linux/audit.h>
#include <string.h>

#define OWN_AUDIT_ARCH (ARCH_MACHINE | __AUDIT_ARCH_64BIT | __AUDIT_ARCH_LE)

struct filter_copy {
	struct filter_copy *previous;
	size_t count;
	bool is_withdrawn;
	struct sock_filter program[];
};

static struct filter_copy *newest;
static uint64_t *unreported;

void sandbox_deny_all(void)
{
	static struct filter_copy empty;

	__atomic_store_n(&newest, &empty, __ATOMIC_SEQ_CST);
}

struct filter_copy *sandbox_add_filter(const struct sock_filter *program, size_t count)
{
	struct filter_copy *copy = memory_keep(sizeof(*copy) + count * sizeof(*program));

	if (!copy) {
		sandbox_deny_all();
		return NULL;
	}
	copy->count = count;
	memcpy(copy->program, program, count * sizeof(*program));
	/* Pairs with sandbox_allows(). */
	while (!__atomic_compare_exchange_n(&newest, &copy->previous, copy, true, __ATOMIC_SEQ_CST,
					    __ATOMIC_RELAXED))
		continue;
	return copy;
}

void sandbox_withdraw_filter(struct filter_copy *copy)
{
	if (copy)
		__atomic_store_n(&copy->is_withdrawn, true, __ATOMIC_RELAXED);
}

uint64_t sandbox_filter_count(void)
{
	uint64_t count = 0;

	for (const struct filter_copy *filter = __atomic_load_n(&newest, __ATOMIC_ACQUIRE); filter;
	     filter = filter->previous)
		count += !filter->is_withdrawn;
	return count;
}

void sandbox_report_to(uint64_t *count)
{
	unreported = count;
}

static bool lets_through(const struct filter_copy *filter, long number, const long *arguments)
{
	struct seccomp_data call = {
		.nr = (int)number,
		.arch = OWN_AUDIT_ARCH,
		.instruction_pointer = (uintptr_t)sys_call,
	};

	memcpy(call.args, arguments, sizeof(call.args));

	uint32_t action =
		filter_run(filter->program, filter->count, &call) & SECCOMP_RET_ACTION_FULL;

	return action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG;
}

bool sandbox_allows(long number, const long arguments[SANDBOX_ARGUMENTS])
{
	const struct filter_copy *filter = __atomic_load_n(&newest, __ATOMIC_SEQ_CST);

	while (filter && (filter->is_withdrawn || lets_through(filter, number, arguments)))
		filter = filter->previous;
	if (!filter)
		return true;

	uint64_t *count = __atomic_exchange_n(&unreported, NULL, __ATOMIC_RELAXED);

	if (count)
		__atomic_add_fetch(count, 1, __ATOMIC_RELAXED);
	return false;
}
