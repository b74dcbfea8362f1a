#include "annotate/listing.h"
#include "symbols/demangle.h"
#include <string.h>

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

/* Where several static functions share the name, only samples show which pieces matter. */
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
	ARRAY_EACH(each, &set->timed.items) {
		const struct timed_function *timed = *each;

		if (timed->is_patched && timed->file == body->file)
			mark_patch(listing, timed->address);
	}
	listing_split_blocks(listing);
	listing_name_addresses(listing);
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
