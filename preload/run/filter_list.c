#include "run/filter_list.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/sandbox.h"
#include "base/sys.h"
#include "run/run.h"
#include "shared/text/text.h"
#include "space/space.h"
#include <string.h>
#include <sys/prctl.h>

#define STATUS_BYTES (16 << 10)
#define DEPTH_FIELD "\nSeccomp_filters:\t"

/* How many filters bind this thread. Linux says so from 5.9 on. */
static uint64_t own_depth(uint64_t if_unknown)
{
	char *status = memory_map(STATUS_BYTES);
	uint64_t depth = if_unknown;

	if (status && file_read_short("/proc/thread-self/status", status, STATUS_BYTES))
		for (const char *line = status; (line = strchr(line, '\n')); line++)
			if (strncmp(line, DEPTH_FIELD, strlen(DEPTH_FIELD)) == 0)
				text_read_number(line + strlen(DEPTH_FIELD), 10, &depth);
	memory_unmap(status, STATUS_BYTES);
	return depth;
}

static bool is_listed(const struct sock_filter *program, size_t count, uint32_t depth)
{
	uint64_t offset = __atomic_load_n(&run.header->last_filter, __ATOMIC_ACQUIRE);

	if (!space_catch_up())
		return false;
	for (const struct trace_filter *listed; offset; offset = listed->previous) {
		listed = space_at(offset);
		if (listed->depth <= depth && listed->instruction_count == count &&
		    memcmp(listed->instructions, program, count * sizeof(*program)) == 0)
			return true;
	}
	return false;
}

uint32_t filter_list_prepare(void)
{
	space_catch_up();
	return own_depth(0);
}

bool filter_list_is_incomplete(void)
{
	/* An older kernel only says whether there is any. */
	uint64_t depth = own_depth(UINT64_MAX);

	if (depth == UINT64_MAX)
		depth = sys(SYS_prctl, PR_GET_SECCOMP) == SECCOMP_MODE_FILTER;
	return depth > sandbox_filter_count();
}

void filter_list_add(const struct sock_filter *program, size_t count, uint32_t depth)
{
	if (is_listed(program, count, depth))
		return;

	uint64_t offset = space_allocate(sizeof(struct trace_filter) + count * sizeof(*program));
	struct trace_filter *filter = space_at(offset);

	if (!offset)
		return;
	filter->depth = depth;
	filter->instruction_count = count;
	memcpy(filter->instructions, program, count * sizeof(*program));
	while (!__atomic_compare_exchange_n(&run.header->last_filter, &filter->previous, offset,
					    true, __ATOMIC_RELEASE, __ATOMIC_RELAXED))
		continue;
}

/* Reads them all before it adopts any, since one of them may forbid reading. */
static void inherit_from(int fd, uint64_t offset, uint64_t depth)
{
	struct trace_filter filter;

	if (!offset || !sys_read_at(fd, &filter, sizeof(filter), offset))
		return;

	size_t bytes = filter.instruction_count * sizeof(struct sock_filter);
	struct sock_filter *program = filter.depth < depth ? memory_keep(bytes) : NULL;
	bool is_read = program && sys_read_at(fd, program, bytes, offset + sizeof(filter));

	inherit_from(fd, filter.previous, depth);
	if (is_read)
		sandbox_add_filter(program, filter.instruction_count);
	else if (filter.depth < depth)
		sandbox_deny_all();
}

void filter_list_inherit(int fd)
{
	uint64_t newest = 0;

	sys_read_at(fd, &newest, sizeof(newest), offsetof(struct trace_header, last_filter));
	if (newest)
		inherit_from(fd, newest, own_depth(UINT64_MAX));
}
