#include "patch/module/x86_64/survey.h"
#include "base/memory.h"
#include "base/sys.h"
#include "elf/object_scan.h"
#include "elf/unwind_table.h"
#include "patch/module/x86_64/convention.h"
#include "patch/module/x86_64/frame.h"
#include <string.h>

struct addresses {
	size_t count;
	uintptr_t list[];
};

static void add_address(struct addresses *addresses, uintptr_t address)
{
	addresses->list[addresses->count++] = address;
}

/* ---- Jump tables. Any data that a function with an indirect jump points at is read as one. ----
 */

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

/* Marks where the indirect jumps of the function that has just been decoded may lead. */
static void survey_jump_tables(const struct survey *survey, uintptr_t start, uintptr_t end)
{
	struct function_span function = { survey, start, end };

	for (size_t i = 0; i < survey->constants->count; i++)
		follow_address(&function, survey->constants->list[i]);
}

/* ---- Decoding one range from end to end ---- */

#define INT3_OPCODE 0xcc

struct walk {
	const struct survey *survey;
	uintptr_t start;
	uintptr_t end;
	uint32_t facts; /* of the range */
	bool jumps_indirectly;
	bool runs_on;	/* The last instruction but for nops neither stops nor calls. */
	bool has_ended; /* It stops. A call may only be hoped not to return. */
};

static void mark_target(struct walk *walk, const struct instruction *branch)
{
	uintptr_t target = branch->target;

	if (!object_holds_code(&walk->survey->job->object, target))
		return;
	if (target < walk->start || target >= walk->end) {
		*survey_at(walk->survey, target) |= BYTE_ENTERED;
		if (branch->kind != KIND_CALL)
			add_address(walk->survey->jumps, target);
	} else if (branch->kind == KIND_CALL) {
		walk->facts |= target == walk->start ? 0 : RANGE_ODD;
	} else if (instruction_end(branch) > walk->start + HEAD_BYTES) {
		*survey_at(walk->survey, target) |= BYTE_LOOPED_TO;
	}
}

static void keep_constants(const struct survey *survey, const struct instruction *instruction)
{
	if (instruction->kind == KIND_LEA && instruction->base == RIP) {
		add_address(survey->constants, instruction_operand(instruction));
	} else if (!survey->job->object.load_bias && !instruction->target) {
		/* At a fixed address, any constant may be one. */
		if (instruction->displacement >= (int64_t)survey->lowest_address)
			add_address(survey->constants, instruction->displacement);
		if (instruction->immediate >= (int64_t)survey->lowest_address)
			add_address(survey->constants, instruction->immediate);
	}
}

static void mark_instruction(struct walk *walk, const struct instruction *instruction)
{
	*survey_at(walk->survey, instruction->address) |= BYTE_INSTRUCTION;
	if (instruction->target)
		mark_target(walk, instruction);
	else if (instruction->kind == KIND_JUMP && instruction->base != RIP)
		walk->jumps_indirectly = true;
	if (instruction->kind == KIND_RETURN)
		walk->facts |= RANGE_RETURNS;
	if (instruction->kind == KIND_ODD_RETURN)
		walk->facts |= RANGE_ODD;
	if (instruction->kind != KIND_NOP) {
		walk->has_ended = instruction_stops(instruction);
		walk->runs_on = !walk->has_ended && instruction->kind != KIND_CALL;
	}
}

static bool is_frame_register(uint8_t number)
{
	return number == RSP || number == RBP;
}

/* `range` is NULL for code that nothing describes. */
static void walk_code(struct walk *walk, const struct range *range)
{
	struct frame_rules rules;
	struct instruction instruction;
	bool has_rules =
		range && range->unwind_record && frame_rules_init(&rules, range->unwind_record);

	walk->survey->constants->count = 0;
	for (uintptr_t at = walk->start; at < walk->end;) {
		if (!instruction_decode(&instruction, at, walk->end)) {
			walk->facts |= RANGE_UNDECODABLE;
			walk->has_ended = false;
			at++;
			continue;
		}
		mark_instruction(walk, &instruction);
		keep_constants(walk->survey, &instruction);
		if (has_rules && (is_frame_register(instruction.base) ||
				  is_frame_register(instruction.copied))) {
			frame_rules_advance(&rules, at - walk->start - range->unwind_offset);
			walk->facts |= frame_facts(frame_from_rule(rules.address), &instruction);
		}
		at += instruction.bytes;
	}
}

/* Linkers fill with nops, traps, or between sections with zeroes. */
static uintptr_t skip_filler(uintptr_t at, uintptr_t limit)
{
	struct instruction instruction;

	while (at < limit) {
		if (*(const uint8_t *)at == 0 || *(const uint8_t *)at == INT3_OPCODE)
			at++;
		else if (instruction_decode(&instruction, at, limit) &&
			 instruction.kind == KIND_NOP)
			at += instruction.bytes;
		else
			break;
	}
	return at;
}

/* Code without a size, such as the C runtime's, ends where only filler follows a jump or return. */
static uintptr_t find_end(uintptr_t at, uintptr_t limit)
{
	struct instruction instruction;

	while (instruction_decode(&instruction, at, limit)) {
		at += instruction.bytes;
		if (instruction_stops(&instruction)) {
			uintptr_t next = skip_filler(at, limit);

			if (next == limit)
				return at;
			at = next;
		}
	}
	return limit;
}

/* Returns whether the next range can be reached by running on. */
static bool survey_gap(struct walk last, uintptr_t limit)
{
	uintptr_t start = skip_filler(last.end, limit);

	if (start < limit) {
		last = (struct walk){ last.survey, start, .end = find_end(start, limit) };
		walk_code(&last, NULL);
	}
	for (uintptr_t at = last.end; last.has_ended && at < limit; at++)
		*survey_at(last.survey, at) |= BYTE_FREE;
	return last.runs_on;
}

static void survey_range(const struct survey *survey, const struct range *range)
{
	const struct ranges *ranges = &survey->job->ranges;
	struct range_survey *found = survey_of(survey, range);

	if (found->facts & RANGE_SURVEYED)
		return;

	struct walk walk = { survey, range->start, range_end(range), .facts = RANGE_SURVEYED };
	uintptr_t limit = range_limit(range);

	found->first_jump = survey->jumps->count;
	walk_code(&walk, range);
	found->end_jump = survey->jumps->count;
	if (walk.jumps_indirectly)
		survey_jump_tables(survey, walk.start, walk.end);
	found->facts |= walk.facts;
	if (survey_gap(walk, limit) && range + 1 < ranges->list + ranges->count &&
	    range[1].start == limit)
		found[1].facts |= RANGE_FALLEN_INTO;
}

uint32_t survey_frame_facts(const struct survey *survey, const struct range *range)
{
	struct range_survey *found = survey_of(survey, range);

	survey_range(survey, range);
	/*
	 * A cold part is followed from its function, since it does not begin with an empty frame.
	 */
	if (!range->unwind_record && !(found->facts & RANGE_FOLLOWED) && !range_is_cold(range))
		found->facts |= frame_facts_of_paths(survey, range) | RANGE_FOLLOWED;
	if (found->facts & RANGE_SAVES_STACK_POINTER && !frame_is_restored_from_copy(range))
		found->facts |= RANGE_HANDS_ON_FRAME;
	return found->facts & RANGE_MAY_READ_CALLER;
}

/* ---- Code that a function jumps to inherits its return address, which the probe replaced. ---- */

/* Chains of tail calls are short. The nearest are followed first. */
#define MAX_SUCCESSORS 64

struct successors {
	const struct survey *survey;
	size_t count;
	const struct range *list[MAX_SUCCESSORS];
};

static void add_once(struct successors *successors, const struct range *range)
{
	for (size_t i = 0; i < successors->count; i++)
		if (successors->list[i] == range)
			return;
	if (successors->count < MAX_SUCCESSORS)
		successors->list[successors->count++] = range;
}

static void add_targets(struct successors *successors, const struct range *range)
{
	const struct survey *survey = successors->survey;
	const struct ranges *ranges = &survey->job->ranges;
	const struct range_survey *found = survey_of(survey, range);

	for (size_t i = found->first_jump; i < found->end_jump; i++)
		add_once(successors, ranges_find(ranges, survey->jumps->list[i]));
}

bool successors_read_caller(const struct survey *survey, const struct range *range)
{
	struct successors successors = { survey, 1, { range } };

	for (size_t i = 0; i < successors.count; i++) {
		if (survey_frame_facts(survey, successors.list[i]))
			return true;
		add_targets(&successors, successors.list[i]);
	}
	return false;
}

/* ---- The code near each target is decoded. Far branches are found by their bytes. ---- */

#define STRETCH_BYTES 256

static size_t code_bytes(const struct survey *survey)
{
	return survey->job->object.code_end - survey->job->object.code_start;
}

/* The byte after the code has facts too. */
static size_t facts_bytes(const struct survey *survey)
{
	return (code_bytes(survey) + 1) * sizeof(*survey->facts);
}

static size_t watched_bytes(const struct survey *survey)
{
	return code_bytes(survey) / STRETCH_BYTES + 1;
}

static size_t addresses_bytes(size_t count)
{
	return sizeof(struct addresses) + count * sizeof(uintptr_t);
}

/* A jump takes two bytes at least. */
static size_t jumps_bytes(const struct survey *survey)
{
	return addresses_bytes(code_bytes(survey) / 2);
}

/* So does a constant, with its share of an opcode. */
static size_t constants_bytes(const struct survey *survey)
{
	const struct ranges *ranges = &survey->job->ranges;
	size_t most = 0;

	for (size_t i = 0; i < ranges->count; i++)
		most = ranges->list[i].room_bytes > most ? ranges->list[i].room_bytes : most;
	return addresses_bytes(most / 2);
}

static size_t ranges_bytes(const struct survey *survey)
{
	return survey->job->ranges.count * sizeof(struct range_survey);
}

static uint8_t *watch_of(const struct survey *survey, uintptr_t address)
{
	return &survey->watched[(address - survey->job->object.code_start) / STRETCH_BYTES];
}

static void survey_around(const struct survey *survey, uintptr_t entry)
{
	const struct object *object = &survey->job->object;
	const struct ranges *ranges = &survey->job->ranges;
	uintptr_t low = entry - object->code_start > NEIGHBOURHOOD_BYTES
				? entry - NEIGHBOURHOOD_BYTES
				: object->code_start;
	uintptr_t high = object->code_end - entry > NEIGHBOURHOOD_BYTES
				 ? entry + NEIGHBOURHOOD_BYTES
				 : object->code_end - 1;

	memset(watch_of(survey, low), true, watch_of(survey, high) - watch_of(survey, low) + 1);
	for (const struct range *at = ranges_find(ranges, low), *last = ranges_find(ranges, high);
	     at <= last; at++)
		survey_range(survey, at);
}

static bool is_cold_part_of(const struct range *part, const struct range *whole)
{
	size_t bytes = part->symbol && whole->symbol ? strlen(whole->symbol->name) : 0;

	return bytes && strncmp(part->symbol->name, whole->symbol->name, bytes) == 0 &&
	       strncmp(part->symbol->name + bytes, COLD_SUFFIX, strlen(COLD_SUFFIX)) == 0;
}

static uint32_t facts_of_call(const struct range *caller, const struct branch *call)
{
	return RANGE_CALLED |
	       (code_needs_flags(call->end, range_end(caller)) ? RANGE_RETURNS_FLAGS : 0);
}

struct branch_scan {
	const struct survey *survey;
	const struct range *from;
	const struct range *last;
};

static void mark_branch(void *context, const struct branch *branch)
{
	struct branch_scan *scan = context;
	const struct survey *survey = scan->survey;

	if (!*watch_of(survey, branch->target))
		return;

	/* Branches come in the order of their addresses. */
	while (scan->from < scan->last && scan->from[1].start < branch->end)
		scan->from++;

	const struct range *from = scan->from;

	/* Branches within a range have been decoded, which is exact. */
	if (!branch->is_call && branch->target - from->start < from->room_bytes)
		return;

	const struct range *to = ranges_find(&survey->job->ranges, branch->target);

	if (branch->target != to->start)
		*survey_at(survey, branch->target) |= BYTE_ENTERED;
	else if (branch->is_call)
		survey_of(survey, to)->facts |= facts_of_call(from, branch);
	else if (is_cold_part_of(from, to))
		*survey_at(survey, branch->target) |= BYTE_LOOPED_TO;
}

static void mark_address(void *context, uintptr_t address)
{
	const struct survey *survey = context;

	if (object_holds_code(&survey->job->object, address) && *watch_of(survey, address))
		*survey_at(survey, address) |= BYTE_ENTERED;
}

bool survey_init(struct survey *survey, const struct job *job)
{
	const struct object *object = &job->object;

	survey->job = job;
	survey->facts = memory_map(facts_bytes(survey));
	survey->watched = memory_map(watched_bytes(survey));
	survey->ranges = memory_map(ranges_bytes(survey));
	survey->jumps = memory_map(jumps_bytes(survey));
	survey->constants = memory_map(constants_bytes(survey));
	survey->lowest_address = object_segment(object, PT_LOAD, NULL)->p_vaddr;
	if (!survey->facts || !survey->watched || !survey->ranges || !survey->jumps ||
	    !survey->constants)
		return false;
	sys(SYS_madvise, survey->facts, facts_bytes(survey), MADV_NOHUGEPAGE);
	/* With a target in each page of code or so, nearly all of the facts will be used. */
	if (job->edits->capacity > 2 * code_bytes(survey) / page_bytes)
		sys(SYS_madvise, survey->facts, facts_bytes(survey), MADV_POPULATE_WRITE);
	for (struct patch_target *target = NULL; (target = job_next_open(job, target));)
		survey_around(survey, target->symbol.address);
	object_scan_branches(object, mark_branch,
			     &(struct branch_scan){ survey, job->ranges.list,
						    job->ranges.list + job->ranges.count - 1 });
	object_scan_addresses(object, mark_address, survey);
	return true;
}

void survey_deinit(struct survey *survey)
{
	memory_unmap(survey->facts, facts_bytes(survey));
	memory_unmap(survey->watched, watched_bytes(survey));
	memory_unmap(survey->ranges, ranges_bytes(survey));
	memory_unmap(survey->jumps, jumps_bytes(survey));
	memory_unmap(survey->constants, constants_bytes(survey));
}
