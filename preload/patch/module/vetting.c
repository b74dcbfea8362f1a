#include "patch/module/vetting.h"
#include "base/memory.h"
#include "base/sys.h"
#include "elf/unwind_table.h"
#include <string.h>

#define GO_RUNTIME_SYMBOL "runtime.goexit"
#define COMPARED_BYTES 1024

struct habits {
	bool has_go;
	bool describes_functions;
};

static struct habits habits_of(const struct ranges *ranges)
{
	struct habits habits = { 0 };
	size_t described = 0;
	size_t undescribed = 0;

	for (const struct range *at = ranges->list; at < ranges->list + ranges->count; at++) {
		if (!at->symbol || !at->symbol->bytes)
			continue;
		/* The C runtime's few functions have records however the program was built. */
		if (!at->unwind_record)
			undescribed++;
		else if (at->symbol->name[0] != '_' || at->symbol->name[1] == 'Z')
			described++;
		habits.has_go |= !at->unwind_record && strncmp(at->symbol->name, GO_RUNTIME_SYMBOL,
							       strlen(GO_RUNTIME_SYMBOL)) == 0;
	}
	habits.describes_functions = described >= undescribed;
	return habits;
}

/* A debugger will put back the byte that it saved, whatever has become of it. */
static bool differs_from_file(const struct job *job, const Elf64_Phdr *segment, uintptr_t start,
			      uintptr_t end)
{
	uintptr_t to_offset = segment->p_offset - segment->p_vaddr - job->object.load_bias;
	char original[COMPARED_BYTES];

	for (uintptr_t at = start; job->request->file >= 0 && at < end; at += sizeof(original)) {
		long bytes = sys(SYS_pread64, job->request->file, original,
				 end - at < sizeof(original) ? end - at : sizeof(original),
				 at + to_offset);

		if (bytes <= 0 || memcmp(original, (const void *)at, bytes) != 0)
			return true;
	}
	return false;
}

static const char *vet(const struct job *job, struct habits habits, uintptr_t address)
{
	const Elf64_Phdr *segment = object_segment_around(&job->object, address, 1);

	if (!segment || !segment_is_readable_code(segment) || segment->p_flags & PF_W)
		return "it does not lie in read-only code";

	const struct range *range = ranges_find(&job->ranges, address);
	uintptr_t end = range_end(range);
	struct frame_rules rules;

	if (!range->unwind_record && habits.has_go)
		return "it is Go code, whose runtime reads and moves its stack";
	if (end == address)
		return "its symbol has no size, so where it ends is unknown";
	if (!range->unwind_record && habits.describes_functions)
		return "it has no unwind information, so it may be hand-written";
	if (range->unwind_record && !frame_rules_init(&rules, range->unwind_record))
		return "its unwind information is of an unknown kind";
	if (range->unwind_record && rules.has_no_caller)
		return "it is entered without a call";
	if (differs_from_file(job, segment, address, end))
		return REFUSAL_CHANGED;
	return NULL;
}

void vet_targets(struct job *job)
{
	struct habits habits = habits_of(&job->ranges);

	job->describes_functions = habits.describes_functions;
	for (struct patch_target *target = NULL; (target = job_next_open(job, target));)
		target->refusal = vet(job, habits, target->symbol.address);
}
