#include "annotate/listing.h"
#include "base/words.h"
#include "symbols/demangle.h"
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* Basic blocks, and which of them are the tops of loops. */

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

static void split_blocks(struct listing *listing)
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

/* Puts names in the place of the addresses that instructions hold. */

/* A PLT entry reaches its jump within this. */
#define STUB_BYTES 24

static char *name_with_suffix(const char *symbol, const char *suffix)
{
	char *name = demangle(symbol);

	words_append(&name, "%s", suffix);
	return name;
}

static const char *stub_destination(const struct listing *listing, uint64_t address)
{
	struct binary *binary = listing->body.file->binary;
	AUTO_ARRAY decoded_array code = { 0 };
	uint64_t slot = 0;

	/* A shorter entry may be the last thing in its segment. */
	for (uint64_t bytes = STUB_BYTES; !code.count && bytes; bytes--)
		error_destroy(decode_range(binary, listing->set->machine, address, address + bytes,
					   &code));
	ARRAY_EACH(instruction, &code) {
		slot = slot ?: instruction->reference;
		if (instruction->flow != FLOW_ON)
			return instruction->flow == FLOW_JUMP && !instruction->target
				       ? binary_slot_name(binary, slot)
				       : NULL;
	}
	return NULL;
}

static char *name_of_code(const struct listing *listing, uint64_t address)
{
	struct code_symbol function;

	if (!binary_function_at(listing->body.file->binary, address, &function) || !function.name)
		return NULL;

	char *name = code_name(&function);

	words_append(&name, "%s", function.name + code_stem_bytes(function.name));
	if (address != function.start)
		words_append(&name, "+%#" PRIx64, address - function.start);
	return name;
}

static char *name_of_target(const struct listing *listing, const struct decoded *decoded)
{
	const struct instruction *inside = listing_find(listing, decoded->target);

	if (inside && decoded->flow != FLOW_CALL)
		return memory_format("block %u", inside->block + 1);

	char *name = name_of_code(listing, decoded->target);
	const char *imported = name ? NULL : stub_destination(listing, decoded->target);

	return imported ? name_with_suffix(imported, "@plt") : name;
}

static char *name_of_reference(const struct listing *listing, uint64_t address)
{
	const char *imported = binary_slot_name(listing->body.file->binary, address);

	return imported ? name_with_suffix(imported, "@got") : name_of_code(listing, address);
}

static char *replace_address(const char *text, uint64_t address, const char *name)
{
	AUTO_FREE char *number = memory_format("0x%" PRIx64, address);
	const char *found = NULL;

	for (const char *at = text; name && (at = strstr(at, number)); at++)
		if (!isxdigit((unsigned char)at[strlen(number)]))
			found = at;
	if (!found)
		return memory_copy_string(text);

	bool has_sign = found > text && found[-1] == '#';

	return memory_format("%.*s%s%s", (int)(found - text - has_sign), text, name,
			     found + strlen(number));
}

static void name_addresses(struct listing *listing)
{
	ARRAY_EACH(instruction, &listing->instructions) {
		const struct decoded *decoded = &instruction->decoded;
		AUTO_FREE char *name = NULL;

		if (decoded->target)
			name = name_of_target(listing, decoded);
		else if (decoded->reference)
			name = name_of_reference(listing, decoded->reference);
		instruction->assembly =
			replace_address(decoded->text, decoded->target ?: decoded->reference, name);
	}
}

static bool is_part_of(const struct code_symbol *symbol, const char *name, size_t stem_bytes)
{
	return !symbol->is_indirect && !strncmp(symbol->name, name, stem_bytes) &&
	       code_stem_bytes(symbol->name) == stem_bytes;
}

static int compare_parts(const void *left, const void *right)
{
	return COMPARE(((const struct code_symbol *)left)->start,
		       ((const struct code_symbol *)right)->start);
}

static bool overlaps_a_part(const struct listing *listing, const struct code_symbol *code)
{
	ARRAY_EACH(part, &listing->parts)
		if (code->start < part->end && part->start < code->end)
			return true;
	return false;
}

static size_t count_plain_names(const struct binary *binary, const char *name, size_t stem_bytes)
{
	size_t count = 0;

	ARRAY_EACH(symbol, binary_symbols(binary))
		count += is_part_of(symbol, name, stem_bytes) && !symbol->name[stem_bytes];
	return count;
}

/*
 * Adds clones and .cold parts. If several static functions share the name, we cannot tell whose a
 * part is, so only parts with samples are added.
 */
static void add_other_parts(struct listing *listing, const char *name)
{
	struct sampled_file *file = listing->body.file;
	size_t stem_bytes = code_stem_bytes(name);
	bool is_shared = count_plain_names(file->binary, name, stem_bytes) > 1;

	ARRAY_EACH(symbol, binary_symbols(file->binary)) {
		struct body part;

		if (is_part_of(symbol, name, stem_bytes) && body_at(file, symbol->start, &part) &&
		    (part.weight > 0 || !is_shared) && !overlaps_a_part(listing, &part.code))
			ARRAY_ADD(&listing->parts, part.code);
	}
	ARRAY_SORT(&listing->parts, compare_parts);
}

static struct error *add_instructions(struct listing *listing, const struct code_symbol *part)
{
	const struct sampled_file *file = listing->body.file;
	AUTO_ARRAY decoded_array code = { 0 };
	AUTO_ERROR struct error *error =
		decode_range(file->binary, listing->set->machine, part->start, part->end, &code);

	if (error || !code.count)
		return error_create("cannot show '%s': %s", listing->name,
				    error ? error->message : "it has no instructions");
	ARRAY_EACH(decoded, &code) {
		struct instruction instruction = {
			.decoded = *decoded,
			.source = binary_line(file->binary, decoded->address),
			.samples = sampled_file_sum(file, decoded->address,
						    decoded->address + decoded->bytes),
		};

		listing->has_source |= instruction.source.file != NULL;
		sample_sum_add(&listing->samples, &instruction.samples);
		ARRAY_ADD(&listing->instructions, instruction);
	}
	return NULL;
}

static void mark_patch(struct listing *listing, uint64_t entry)
{
	const struct instruction *end = listing->instructions.items + listing->instructions.count;
	struct instruction *at = listing_find(listing, entry);

	if (!at || (at += at->decoded.is_landing_pad) == end)
		return;

	uint64_t patch_end = at->decoded.address + decoder_for(listing->set->machine)->patch_bytes;

	listing->is_patched = true;
	at->patching = PATCHING_JUMP;
	/* Samples prove that a shorter jump was used, and left the instruction where it was. */
	while (++at < end && at->decoded.address < patch_end && !at->samples.counts[0])
		at->patching = PATCHING_MOVED;
}

struct error *listing_init(struct listing *listing, const struct sample_set *set,
			   const struct body *body)
{
	*listing = (struct listing){
		.set = set,
		.body = *body,
		.name = body->asked_as ? demangle(body->asked_as) : code_name(&body->code),
	};
	ARRAY_ADD(&listing->parts, body->code);
	if (body->code.name)
		add_other_parts(listing, body->code.name);
	ARRAY_EACH(part, &listing->parts) {
		struct error *error = add_instructions(listing, part);

		if (error)
			return error;
	}
	INTERN_EACH(const struct timed_function, timed, &set->timed)
		if (timed->is_patched && timed->file == body->file)
			mark_patch(listing, timed->address);
	split_blocks(listing);
	name_addresses(listing);
	return NULL;
}

void listing_deinit(struct listing *listing)
{
	ARRAY_EACH(instruction, &listing->instructions)
		free(instruction->assembly);
	ARRAY_FREE(&listing->instructions);
	ARRAY_FREE(&listing->blocks);
	ARRAY_FREE(&listing->parts);
	free(listing->name);
}

static int compare_address(const void *address, const void *instruction)
{
	return COMPARE(*(const uint64_t *)address,
		       ((const struct instruction *)instruction)->decoded.address);
}

struct instruction *listing_find(const struct listing *listing, uint64_t address)
{
	if (!listing->instructions.count)
		return NULL;
	return bsearch(&address, listing->instructions.items, listing->instructions.count,
		       sizeof(struct instruction), compare_address);
}
