#include "patch/module/x86_64/head.h"

#define TOO_SHORT "it is too short for a jump, and has no padding nearby"
#define BRANCHED_INTO "other code branches into its first bytes"

void head_decode(struct head *head, uintptr_t function, uintptr_t function_end)
{
	uintptr_t limit =
		function_end - function > HEAD_BYTES ? function + HEAD_BYTES : function_end;
	struct instruction next;

	head->function = head->start = function;
	head->function_end = function_end;
	head->count = 0;
	for (uintptr_t at = function; instruction_decode(&next, at, limit); at += next.bytes) {
		if (at == function && next.kind == KIND_LANDING)
			head->start += next.bytes;
		else
			head->instructions[head->count++] = next;
	}
}

bool cpu_is_entry_padding(uintptr_t start, uintptr_t end)
{
	struct instruction next;

	while (instruction_decode(&next, start, end) &&
	       (next.kind == KIND_NOP || next.kind == KIND_LANDING))
		start += next.bytes;
	return start == end;
}

bool padding_is_free(const struct survey *survey, uintptr_t start, uintptr_t end)
{
	if (start < survey->job->object.code_start || end > survey->job->object.code_end)
		return false;
	for (uintptr_t at = start; at < end; at++)
		if ((*survey_at(survey, at) & (BYTE_FREE | BYTE_ENTERED)) != BYTE_FREE)
			return false;
	return true;
}

/* Recursion, unlike a loop, is a new call, which is to pass through the jump. */
static bool jumps_to(const struct instruction *instruction, uintptr_t low, uintptr_t high)
{
	return instruction->kind != KIND_CALL && instruction->target >= low &&
	       instruction->target < high;
}

static bool is_jumped_to(const struct head *head, size_t count, uintptr_t address)
{
	for (size_t i = 0; i < count; i++)
		if (jumps_to(&head->instructions[i], address, address + 1))
			return true;
	return false;
}

/* A short loop that leads back among the moved instructions moves with them. */
static void take_instructions(const struct head *head, size_t jump_bytes,
			      struct displacement *displacement)
{
	*displacement = (struct displacement){ .end = head->start };
	for (size_t i = 0; i < head->count; i++) {
		const struct instruction *next = &head->instructions[i];
		bool is_in_way = next->address < head->start + jump_bytes;

		if (!is_in_way && !jumps_to(next, head->function, displacement->end))
			continue;
		displacement->is_costly |= !is_in_way || next->kind == KIND_CALL;
		displacement->count = i + 1;
		displacement->end = instruction_end(next);
	}
	displacement->is_padding = true;
	for (size_t i = 0; i < displacement->count; i++)
		displacement->is_padding &= head->instructions[i].kind == KIND_NOP;
}

/*
 * A return comes back after a call, and a catch table may lead to code that nothing runs into. So
 * neither kind of place may be moved.
 */
static const char *check_instructions(const struct head *head, size_t count)
{
	bool is_reached = true;

	for (size_t i = 0; i < count; i++) {
		const struct instruction *instruction = &head->instructions[i];

		is_reached = is_reached || is_jumped_to(head, count, instruction->address);
		if (instruction->kind == KIND_PINNED || instruction->kind == KIND_TRAP)
			return "it begins with an instruction that cannot be moved";
		if (instruction->kind == KIND_CALL && i + 1 < count)
			return "a call returns into its first bytes";
		if (!is_reached && instruction->kind != KIND_NOP)
			return BRANCHED_INTO;
		is_reached = is_reached && !instruction_stops(instruction);
	}
	return NULL;
}

const char *head_make_room(const struct head *head, const struct survey *survey, size_t jump_bytes,
			   struct displacement *displacement)
{
	uintptr_t jump_end = head->start + jump_bytes;

	take_instructions(head, jump_bytes, displacement);
	if (!displacement->count || !padding_is_free(survey, displacement->end, jump_end))
		return TOO_SHORT;
	for (uintptr_t at = head->function; at < displacement->end; at++) {
		if (*survey_at(survey, at) & BYTE_LOOPED_TO)
			return REFUSAL_LOOP;
		if (at > head->function && *survey_at(survey, at) & BYTE_ENTERED)
			return BRANCHED_INTO;
	}
	if (displacement->count > 1 && survey->job->request->may_be_running)
		return REFUSAL_RUNNING;
	return check_instructions(head, displacement->count);
}
