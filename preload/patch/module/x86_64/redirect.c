/* Chooses, for each function, the jump that takes its calls to its stub. */
#include "base/memory.h"
#include "patch/module/cells.h"
#include "patch/module/x86_64/convention.h"
#include "patch/module/x86_64/mover.h"
#include <string.h>

/* Less than 2 GiB by more than the size of libtscprof.so, so that one stub can stand for all. */
const size_t cpu_reach_bytes = INT32_MAX - (64 << 20);

/* An indirect jump reads `stub`. Where there is no room for one, a direct one leads to `code`. */
struct island {
	uint8_t code[sizeof(uint64_t)];
	uint64_t stub;
};

struct way {
	uint8_t entry_bytes;
	bool only_padding;
	bool may_be_costly;
};

/*
 * Best first. No unwind information covers an island or a jump in the padding, so a signal handler
 * that arrives just then cannot unwind. A hop through the padding takes only two bytes of the
 * entry.
 */
static const struct way in_place[] = {
	{ INDIRECT_JUMP_BYTES, .only_padding = true },
	{ JUMP_BYTES, .only_padding = true },
	{ .entry_bytes = INDIRECT_JUMP_BYTES },
	{ .entry_bytes = JUMP_BYTES },
	{ 0 },
};
static const struct way last_resorts[] = {
	{ .entry_bytes = SHORT_JUMP_BYTES },
	{ INDIRECT_JUMP_BYTES, .may_be_costly = true },
	{ SHORT_JUMP_BYTES, .may_be_costly = true },
	{ JUMP_BYTES, .may_be_costly = true },
	{ 0 },
};

struct redirection {
	struct job *job;
	struct survey survey;
	struct head head;
	size_t used_cells;
	bool stubs_are_near;
	bool is_done[]; /* for each target */
};

int cpu_code_guards(const struct object *object)
{
	(void)object;
	return 0;
}

static void encode_jump(uint8_t *code, uintptr_t address, size_t bytes, uintptr_t operand)
{
	int32_t distance = (int32_t)(operand - address - bytes);

	code[0] = bytes == JUMP_BYTES ? JUMP_OPCODE : INDIRECT_OPCODE;
	code[1] = MODRM_JUMP_RIP;
	memcpy(code + bytes - sizeof(distance), &distance, sizeof(distance));
}

static void write_jump(struct redirection *state, uintptr_t address, size_t bytes, uintptr_t stub)
{
	uint8_t code[INDIRECT_JUMP_BYTES];
	uintptr_t operand = stub;

	if (!state->stubs_are_near) {
		struct island *island = islands_take(&state->job->islands);

		island->stub = stub;
		encode_jump(island->code, (uintptr_t)island, INDIRECT_JUMP_BYTES,
			    (uintptr_t)&island->stub);
		operand = bytes == JUMP_BYTES ? (uintptr_t)island : (uintptr_t)&island->stub;
	}
	encode_jump(code, address, bytes, operand);
	edits_add(state->job->edits, address, code, bytes);
	for (size_t i = 0; i < bytes; i++)
		*survey_at(&state->survey, address + i) &= ~BYTE_FREE;
}

/* Returns padding that a short jump at the entry can reach, or 0. */
static uintptr_t find_hop(const struct redirection *state)
{
	uintptr_t from = state->head.start + SHORT_JUMP_BYTES;

	for (uintptr_t at = from + INT8_MIN; at <= from + INT8_MAX; at++)
		if ((at >= from || at + JUMP_BYTES <= state->head.start) &&
		    padding_is_free(&state->survey, at, at + JUMP_BYTES))
			return at;
	return 0;
}

static void write_hop(struct redirection *state, uintptr_t hop, uintptr_t stub)
{
	uintptr_t entry = state->head.start;
	uint8_t code[] = { SHORT_JUMP_OPCODE, hop - entry - SHORT_JUMP_BYTES };

	write_jump(state, hop, JUMP_BYTES, stub);
	edits_last(state->job->edits)->body = entry;
	edits_add(state->job->edits, entry, code, sizeof(code));
	*survey_at(&state->survey, entry + 1) &= ~BYTE_FREE;
}

static const char *try_way(struct redirection *state, const struct patch_target *target,
			   const struct way *way)
{
	const struct patch_request *request = state->job->request;
	struct cell *cell = (struct cell *)state->job->cells.start + state->used_cells;
	struct displacement moved;
	const char *refusal =
		head_make_room(&state->head, &state->survey, way->entry_bytes, &moved);
	uintptr_t hop = 0;

	if (refusal)
		return refusal;
	if ((way->only_padding && !moved.is_padding) || (moved.is_costly && !way->may_be_costly) ||
	    (way->entry_bytes == SHORT_JUMP_BYTES && !(hop = find_hop(state))))
		return "there is no room for a jump";
	if (!moved.is_padding && state->used_cells == state->job->cells.bytes / MOVED_CELL_BYTES)
		return REFUSAL_NO_STUB;
	if (!moved.is_padding &&
	    (refusal = move_head(&state->head, &moved, request->has_shadow_stack, cell)))
		return refusal;

	uintptr_t body = moved.is_padding ? moved.end : (uintptr_t)cell;
	uintptr_t stub = request->make_stub(request->context, target, body);

	if (!stub)
		return REFUSAL_NO_STUB;
	state->used_cells += !moved.is_padding;
	if (hop)
		write_hop(state, hop, stub);
	else
		write_jump(state, state->head.start, way->entry_bytes, stub);
	edits_last(state->job->edits)->body = body;
	edits_last(state->job->edits)->moved_bytes = moved.end - state->head.start;
	return NULL;
}

/* Returns the last way's refusal, or NULL. */
static const char *try_ways(struct redirection *state, const struct patch_target *target,
			    const struct way *ways)
{
	const struct ranges *ranges = &state->job->ranges;
	uintptr_t function = target->symbol.address;
	const char *refusal = NULL;

	head_decode(&state->head, function, range_end(ranges_find(ranges, function)));
	for (const struct way *way = ways; way->entry_bytes; way++)
		if (!(way->entry_bytes == INDIRECT_JUMP_BYTES && state->stubs_are_near) &&
		    !(refusal = try_way(state, target, way)))
			break;
	return refusal;
}

/* Short functions get the padding that follows them before any hop can take it. */
static void redirect_all(struct redirection *state)
{
	struct job *job = state->job;
	const struct patch_target *first = job->request->targets;

	for (struct patch_target *target = NULL; (target = job_next_open(job, target));) {
		target->refusal = convention_refusal(
			&state->survey, ranges_find(&job->ranges, target->symbol.address));
		state->is_done[target - first] =
			target->refusal || !try_ways(state, target, in_place);
	}
	for (struct patch_target *target = NULL; (target = job_next_open(job, target));)
		if (!state->is_done[target - first])
			target->refusal = try_ways(state, target, last_resorts);
}

const char *cpu_redirect(struct job *job)
{
	size_t bytes = sizeof(struct redirection) + job->request->target_count * sizeof(bool);
	struct redirection *state = memory_map(bytes);
	const char *refusal = REFUSAL_NO_MEMORY;

	if (!state)
		return refusal;
	state->job = job;
	state->stubs_are_near = is_within_reach(&job->object, job->request->stubs, cpu_reach_bytes);
	instructions_begin();
	if (survey_init(&state->survey, job)) {
		job->cells = cells_take(job->request->moved_code, job_count_open(job));
		redirect_all(state);
		refusal = cells_seal(&job->cells, state->used_cells) ? NULL : REFUSAL_FORBIDDEN;
	}
	survey_deinit(&state->survey);
	instructions_end();
	memory_unmap(state, bytes);
	return refusal;
}
