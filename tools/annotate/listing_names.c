/* Puts names in the place of the addresses that instructions hold. */
#include "annotate/listing.h"
#include "base/words.h"
#include "symbols/demangle.h"
#include <ctype.h>
#include <inttypes.h>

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

void listing_name_addresses(struct listing *listing)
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
