/* Any data that a function with an indirect jump points at is read as if it were a jump table. */
#include "patch/module/x86_64/survey.h"
#include <string.h>

/* Entries may lead to the function's cold part, but a table does not consist of those. */
#define MAX_ENTRIES_ELSEWHERE 512

struct function_span {
	const struct survey *survey;
	uintptr_t start;
	uintptr_t end;
};

/* A table holds addresses, or offsets from itself. */
static uintptr_t entry_target(uintptr_t table, uintptr_t entry, size_t entry_bytes)
{
	int32_t offset;
	uintptr_t address;

	if (entry_bytes == sizeof(offset))
		return table + *(int32_t *)memcpy(&offset, (const void *)entry, sizeof(offset));
	return *(uintptr_t *)memcpy(&address, (const void *)entry, sizeof(address));
}

static void read_table(const struct function_span *function, uintptr_t table, size_t entry_bytes)
{
	const struct object *object = &function->survey->job->object;
	const Elf64_Phdr *segment = object_segment_around(object, table, entry_bytes);

	if (!segment || !(segment->p_flags & PF_R))
		return;

	uintptr_t last = object->load_bias + segment->p_vaddr + segment->p_memsz - entry_bytes;
	unsigned elsewhere = 0;

	for (uintptr_t at = table; at <= last && elsewhere < MAX_ENTRIES_ELSEWHERE;
	     at += entry_bytes) {
		uintptr_t target = entry_target(table, at, entry_bytes);

		if (!object_holds_code(object, target))
			return;
		if (target < function->start || target >= function->end) {
			elsewhere++;
			continue;
		}
		if (!(*survey_at(function->survey, target) & BYTE_INSTRUCTION))
			return;
		*survey_at(function->survey, target) |= BYTE_LOOPED_TO;
		elsewhere = 0;
	}
}

/* Labels may be kept as distances from one another. Only a prologue is sure to have none. */
static void suspect_whole_head(const struct function_span *function)
{
	struct instruction instruction;

	for (uintptr_t at = function->start; at < function->start + HEAD_BYTES &&
					     instruction_decode(&instruction, at, function->end);
	     at += instruction.bytes)
		if (at > function->start && instruction.kind != KIND_PUSH &&
		    !instruction.adds_to_stack_pointer)
			*survey_at(function->survey, at) |= BYTE_ENTERED;
}

static void follow_address(const struct function_span *function, uintptr_t address)
{
	if (address > function->start && address < function->end)
		suspect_whole_head(function);
	read_table(function, address, sizeof(int32_t));
	read_table(function, address, sizeof(uintptr_t));
}

void survey_jump_tables(const struct survey *survey, uintptr_t start, uintptr_t end)
{
	struct function_span function = { survey, start, end };
	struct instruction instruction;

	for (uintptr_t at = start; instruction_decode(&instruction, at, end);
	     at += instruction.bytes) {
		if (instruction.kind == KIND_LEA && instruction.base == RIP) {
			follow_address(&function, instruction_operand(&instruction));
		} else if (!survey->job->object.load_bias && !instruction.target) {
			/* At a fixed address, any constant may be one. */
			follow_address(&function, instruction.displacement);
			follow_address(&function, instruction.immediate);
		}
	}
}
