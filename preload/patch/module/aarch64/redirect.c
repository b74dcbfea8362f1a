/* Turns a function's first nop, from -fpatchable-function-entry, into a branch. */
#include "arch/branches.h"
#include "patch/module/job.h"
#include <sys/mman.h>

#define NOP 0xd503201f
#define BTI_C 0xd503245f
#define BRANCH 0x14000000
#define BRANCH_OFFSET_MASK 0x03ffffff
#define LDR_X16_TWO_WORDS_ON 0x58000050
#define BR_X16 0xd61f0200

const size_t cpu_reach_bytes = 128 << 20;

/* Any call may lose x16 to a linker's veneer, so no caller keeps a value there. */
struct island {
	uint32_t load_stub;
	uint32_t go_to_stub;
	uint64_t stub;
	/* The probes branch indirectly, which BTI would not allow into the function's middle. */
	uint32_t landing;
	uint32_t go_to_body;
};
_Static_assert(sizeof(struct island) <= ISLAND_BYTES, "ISLAND_BYTES");

static uint32_t branch(const void *from, const void *to)
{
	return BRANCH | (((uintptr_t)to - (uintptr_t)from) / sizeof(uint32_t) & BRANCH_OFFSET_MASK);
}

int cpu_code_guards(const struct object *object)
{
	size_t bytes;
	const struct property {
		uint32_t type;
		uint32_t bytes;
		uint32_t features;
	} *first = object_note(object, ELF_NOTE_GNU, NT_GNU_PROPERTY_TYPE_0, &bytes);

	return first && bytes >= sizeof(*first) &&
			       first->type == GNU_PROPERTY_AARCH64_FEATURE_1_AND &&
			       first->features & GNU_PROPERTY_AARCH64_FEATURE_1_BTI
		       ? PROT_BTI
		       : 0;
}

bool cpu_is_entry_padding(uintptr_t start, uintptr_t end)
{
	const uint32_t *at = (const uint32_t *)start;

	while ((uintptr_t)at < end && (*at == NOP || *at == BTI_C))
		at++;
	return (uintptr_t)at == end;
}

static void mark_loop(void *context, const struct branch *found)
{
	*(bool *)context |= !found->is_call;
}

static const char *redirect(struct job *job, const struct patch_target *target)
{
	uintptr_t start = target->symbol.address;
	uintptr_t end = range_end(ranges_find(&job->ranges, start));
	const uint32_t *entry = (const uint32_t *)start;
	bool loops = false;

	entry += *entry == BTI_C;
	if ((uintptr_t)(entry + 1) >= end || *entry != NOP)
		return "on aarch64 it must be built with -fpatchable-function-entry=2";
	arch_scan_branches(start, end, start, (uintptr_t)(entry + 1), mark_loop, &loops);
	if (loops)
		return REFUSAL_LOOP;
	if (arch_may_read_return_address(start, end))
		return "it reads its own return address";

	struct island *island = islands_take(&job->islands);
	uint32_t jump = branch(entry, island);

	*island = (struct island){
		.load_stub = LDR_X16_TWO_WORDS_ON,
		.go_to_stub = BR_X16,
		.stub = job->request->make_stub(job->request->context, target,
						(uintptr_t)&island->landing),
		.landing = BTI_C,
		.go_to_body = branch(&island->go_to_body, entry + 1),
	};
	if (!island->stub)
		return REFUSAL_NO_STUB;
	edits_add(job->edits, (uintptr_t)entry, &jump, sizeof(jump));
	return NULL;
}

const char *cpu_redirect(struct job *job)
{
	for (struct patch_target *target = NULL; (target = job_next_open(job, target));)
		target->refusal = redirect(job, target);
	return NULL;
}
