/*
 * Numbers this process's stacks. They form a tree in its catalog, so callers that several stacks
 * share are stored once. 64 bits of hash stand for a stack.
 */
#ifndef TSCPROF_STACKS_TABLE_H
#define TSCPROF_STACKS_TABLE_H

#include "elf/object.h"
#include "shared/fold/index.h"

/* One frame of a stack, as struct trace_stack has it. A root has only flags. */
struct stack_link {
	struct object *object;
	uintptr_t return_address;
	uint8_t flags; /* enum trace_stack_flags */
};

/* `callers` is the hash of the stack so far, and 0 for a root. Loading elsewhere changes nothing.
 */
static inline uint64_t stack_hash(uint64_t callers, struct stack_link link)
{
	uintptr_t address = link.return_address - (link.object ? link.object->load_bias : 0);
	uint64_t frame = index_mix(address + link.flags) + (uintptr_t)link.object;

	return index_mix(callers + frame * WORD_HASH_MULTIPLIER + 1);
}

/* Takes no lock. Returns 0 for a new stack, and now and then for an old one. */
uint32_t stack_table_find(uint64_t hash);

/* These two are for under LOCK_CATALOG. The first never misses, and the second may find no room. */
uint32_t stack_table_recall(uint64_t hash);
uint32_t stack_table_add(uint64_t hash, uint32_t callers, struct stack_link link);

#endif
