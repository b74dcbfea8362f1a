/* Basic blocks, and which of them are the tops of loops. */
#include "annotate/listing.h"

static struct instruction *branch_target(const struct listing *listing,
					 const struct decoded *decoded)
{
	bool is_branch = decoded->flow == FLOW_BRANCH || decoded->flow == FLOW_JUMP;

	return is_branch && decoded->target ? listing_find(listing, decoded->target) : NULL;
}

static bool *find_leaders(const struct listing *listing)
{
	const struct instruction *first = listing->instructions.items;
	bool *leads = memory_zeroed(listing->instructions.count + 1, sizeof(*leads));

	ARRAY_EACH(part, &listing->parts)
		leads[listing_find(listing, part->start) - first] = true;
	ARRAY_EACH(instruction, &listing->instructions) {
		const struct instruction *target = branch_target(listing, &instruction->decoded);

		if (target)
			leads[target - first] = true;
		if (instruction->decoded.flow != FLOW_ON && instruction->decoded.flow != FLOW_CALL)
			leads[instruction - first + 1] = true;
	}
	return leads;
}

/* Where a block can lead, by index. */
struct exits {
	size_t target; /* NO_BLOCK if it has none in the function */
	size_t part;
	bool falls_through;
	bool is_computed;
};

#define NO_BLOCK SIZE_MAX

static const struct decoded *last_of(const struct listing *listing, size_t block)
{
	return &listing->instructions.items[listing->blocks.items[block].end - 1].decoded;
}

static struct exits *list_exits(const struct listing *listing)
{
	struct exits *exits = memory_zeroed(listing->blocks.count, sizeof(*exits));

	for (size_t i = 0, part = 0; i < listing->blocks.count; i++) {
		const struct decoded *last = last_of(listing, i);
		const struct instruction *target = branch_target(listing, last);

		part += listing->blocks.items[i].begins_part != NULL;
		exits[i] = (struct exits){
			.target = target ? target->block : NO_BLOCK,
			.part = part,
			.falls_through = last->flow == FLOW_ON || last->flow == FLOW_CALL ||
					 last->flow == FLOW_BRANCH,
			.is_computed = last->flow == FLOW_JUMP && !last->target,
		};
	}
	return exits;
}

/*
 * A branch back closes a loop only if its target leads forwards to it. Code that a compiler moved
 * out of line also branches back, but is entered from before its target. `visitor[i]` is the last
 * `bottom`, plus 1, whose search reached block i.
 */
static bool leads_down_to(const struct exits *exits, size_t top, size_t bottom, size_t *visitor)
{
	size_t mark = bottom + 1;
	size_t furthest = top;

	visitor[top] = mark;
	for (size_t i = top; i < bottom && i <= furthest && visitor[bottom] != mark; i++) {
		size_t next[] = { exits[i].falls_through ? i + 1 : NO_BLOCK, exits[i].target,
				  exits[i].is_computed ? bottom : NO_BLOCK };

		for (size_t way = 0; visitor[i] == mark && way < COUNT_OF(next); way++) {
			if (next[way] <= i || next[way] > bottom)
				continue;
			visitor[next[way]] = mark;
			furthest = next[way] > furthest ? next[way] : furthest;
		}
	}
	return visitor[bottom] == mark;
}

static void find_loops(struct listing *listing)
{
	AUTO_FREE struct exits *exits = list_exits(listing);
	AUTO_FREE size_t *visitor = memory_zeroed(listing->blocks.count, sizeof(*visitor));

	for (size_t bottom = listing->blocks.count; bottom--;) {
		size_t top = exits[bottom].target;
		const struct decoded *last = last_of(listing, bottom);

		if (top > bottom || exits[top].part != exits[bottom].part ||
		    listing->blocks.items[top].loop_bytes ||
		    !leads_down_to(exits, top, bottom, visitor))
			continue;

		struct block *block = &listing->blocks.items[top];
		uint64_t end = last->address + last->bytes;

		block->loop_bytes = end - last->target;
		block->loop_samples = sampled_file_sum(listing->body.file, last->target, end);
	}
}

void listing_split_blocks(struct listing *listing)
{
	AUTO_FREE bool *leads = find_leaders(listing);

	for (size_t i = 0; i < listing->instructions.count; i++) {
		if (!i || leads[i])
			ARRAY_ADD(&listing->blocks, (struct block){ .first = i });

		struct instruction *instruction = &listing->instructions.items[i];
		struct block *block = &listing->blocks.items[listing->blocks.count - 1];

		instruction->block = listing->blocks.count - 1;
		block->end = i + 1;
		sample_sum_add(&block->samples, &instruction->samples);
	}
	ARRAY_EACH(part, &listing->parts)
		listing->blocks.items[listing_find(listing, part->start)->block].begins_part = part;
	find_loops(listing);
}
