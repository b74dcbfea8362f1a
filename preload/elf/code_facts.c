#include "elf/code_facts.h"
#include "arch/arch.h"
#include "base/memory.h"
#include "elf/object_scan.h"

#define LARGE_CODE_BYTES (16 << 20)
/* From this size on, one bit stands for 8 bytes of code. Functions are hardly ever closer. */
#define COARSE_CODE_BYTES (256 << 10)
#define COARSE_SHIFT 3
#define SLOT_BYTES sizeof(uintptr_t)

enum slot_use {
	SLOT_CALLED = 1 << 0,
	SLOT_READ = 1 << 1,
};

struct code_facts {
	const struct object *object;
	unsigned shift;
	uint8_t *taken;	      /* a bit for each address of the code */
	uintptr_t first_slot; /* These two leave out the load bias, which may change. */
	uintptr_t last_slot;
	uint8_t *slot_uses;
};

static struct code_facts *facts_of(struct object *object)
{
	if (!object->code_facts && (object->code_facts = memory_keep(sizeof(struct code_facts)))) {
		object->code_facts->object = object;
		object->code_facts->shift =
			object->code_bytes > COARSE_CODE_BYTES ? COARSE_SHIFT : 0;
	}
	return object->code_facts;
}

static size_t bit_of(const struct code_facts *facts, uintptr_t address)
{
	return (address - facts->object->code_start) >> facts->shift;
}

static void mark_taken(void *context, uintptr_t address)
{
	struct code_facts *facts = context;

	if (object_holds_code(facts->object, address))
		facts->taken[bit_of(facts, address) / 8] |= 1 << bit_of(facts, address) % 8;
}

static bool find_taken(struct code_facts *facts)
{
	if (!(facts->taken = memory_keep(bit_of(facts, facts->object->code_end) / 8 + 1)))
		return false;
	object_scan_addresses(facts->object, mark_taken, facts);
	return true;
}

static bool may_read(const struct object *object, bool is_named)
{
	return is_named || object->code_bytes <= LARGE_CODE_BYTES;
}

bool code_takes_address(struct object *object, uintptr_t address, bool is_named)
{
	/* At a fixed address, any constant may be one. */
	struct code_facts *facts = object->load_bias ? facts_of(object) : NULL;

	if (!facts || !object_holds_code(object, address) ||
	    (!facts->taken && !(may_read(object, is_named) && find_taken(facts))))
		return true;
	return facts->taken[bit_of(facts, address) / 8] >> bit_of(facts, address) % 8 & 1;
}

static uint8_t *uses_of(const struct code_facts *facts, uintptr_t slot)
{
	return &facts->slot_uses[(slot - facts->object->load_bias - facts->first_slot) /
				 SLOT_BYTES];
}

static void mark_slot_use(void *context, uintptr_t slot, bool is_call)
{
	*uses_of(context, slot) |= is_call ? SLOT_CALLED : SLOT_READ;
}

static bool find_slot_uses(struct code_facts *facts)
{
	const struct object *object = facts->object;
	const struct dynamic *dynamic = &object->dynamic;

	facts->first_slot = UINTPTR_MAX;
	for (size_t i = dynamic->relative_count; i < dynamic->relocation_count; i++) {
		uintptr_t slot = dynamic->relocations[i].r_offset;

		if (ELF64_R_TYPE(dynamic->relocations[i].r_info) != ARCH_RELOCATION_GLOB_DAT)
			continue;
		facts->first_slot = slot < facts->first_slot ? slot : facts->first_slot;
		facts->last_slot = slot > facts->last_slot ? slot : facts->last_slot;
	}
	facts->slot_uses = memory_keep((facts->last_slot - facts->first_slot) / SLOT_BYTES + 1);
	if (!facts->slot_uses)
		return false;
	object_for_each_segment(object, PT_LOAD, segment) {
		uintptr_t start = object->load_bias + segment->p_vaddr;

		if (segment_is_readable_code(segment))
			arch_scan_slot_uses(start, start + segment->p_filesz,
					    object->load_bias + facts->first_slot,
					    object->load_bias + facts->last_slot, mark_slot_use,
					    facts);
	}
	return true;
}

bool code_only_calls_slot(struct object *object, uintptr_t slot, bool is_named)
{
	struct code_facts *facts = facts_of(object);

	/* The default selection is about the executable's calls, so it is always worth reading. */
	if (!facts || (!facts->slot_uses && !(may_read(object, is_named || object->is_executable) &&
					      find_slot_uses(facts))))
		return false;
	return *uses_of(facts, slot) == SLOT_CALLED;
}
