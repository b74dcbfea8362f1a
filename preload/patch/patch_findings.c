#include "patch/patch_findings.h"
#include "choose/census.h"
#include "choose/patch_policy.h"
#include "elf/objects.h"
#include "patch/patches.h"
#include "run/run.h"
#include "shared/select/alias.h"
#include "shared/text/span.h"
#include "shared/text/text.h"

#define DETAIL_BYTES 512

static void add_joined(enum trace_finding_status status, struct object *object, const char *name,
		       const char *before, const char *after)
{
	char buffer[DETAIL_BYTES];
	struct text detail = text_over(buffer, sizeof(buffer));

	text_add(&detail, before);
	text_add(&detail, after);
	census_add(status, object, name, buffer);
}

static void add_target(struct object *object, const struct patch_target *target,
		       const struct candidate *detail)
{
	const char *name = target->symbol.name;

	/* A glob is not meant for glibc's private functions, which only a debug file names. */
	if (!target->is_wanted && !detail->is_exported && object_is_glibc(object))
		return;
	if (target->is_wanted && target->refusal && detail->is_exported && !object->is_executable)
		add_joined(FINDING_INTERNAL_MISSED, object, name,
			   "it was not patched: ", target->refusal);
	else if (target->is_wanted && target->refusal)
		census_add(FINDING_REFUSED, object, name, target->refusal);
	else if (target->is_wanted)
		census_add(FINDING_PATCHED, object, name, "");
	else if (detail->is_called_directly)
		census_add(FINDING_INTERNAL_MISSED, object, name, "");
	else if (!detail->is_exported && !target->refusal && target->symbol.bytes)
		census_add(FINDING_LOCAL, object, name, "");
	if (target->is_wanted && !target->refusal && object->is_late)
		census_add(FINDING_EARLY_MISSED, object, name, object->path);
	/* A function is split so that its first half can be inlined. */
	if (symbol_is_part(name) && policy_wish(object, name) == WISH_PATCH_BY_NAME)
		census_add(FINDING_INLINED, object, name, "");
}

/* A constructor's or destructor's variants differ in the digit after a C or a D. */
static bool are_variants(struct span one, struct span other)
{
	if (span_bytes(one) != span_bytes(other) || !span_starts_with(one, "_Z"))
		return false;
	for (size_t i = 1; i < span_bytes(one); i++)
		if (one.at[i] != other.at[i] &&
		    !((one.at[i - 1] == 'C' || one.at[i - 1] == 'D') && ascii_is_digit(one.at[i])))
			return false;
	return true;
}

static bool is_same_in_source(const char *patched, const char *other)
{
	struct span first = span_over(patched, pattern_symbol_bytes(patched));
	struct span second = span_over(other, pattern_symbol_bytes(other));

	return span_starts_with(first, "0x") || span_equals(alias_of(first), alias_of(second)) ||
	       are_variants(first, second);
}

/* Such as `__libc_read` beside `read`. */
static bool is_private_spelling(const char *patched, const char *other)
{
	struct span prefix = span_of(other);

	return other[0] == '_' && span_take_suffix(&prefix, patched) && prefix.end[-1] == '_';
}

/* Aliases, and functions that a compiler or linker found to be identical, have one entry. */
static void add_shared_code(struct object *object, const char *patched, const char *other)
{
	if (is_same_in_source(patched, other))
		return;
	if (policy_wish(object, other) != WISH_NONE)
		census_add(FINDING_FOLDED, object, other, patched);
	if (!is_private_spelling(patched, other))
		census_add(FINDING_SHARED, object, patched, other);
}

void patch_findings_write(const struct candidates *candidates, const struct symbols *symbols)
{
	struct object *object = candidates->object;

	for (size_t i = 0; i < candidates->count; i++) {
		const struct patch_target *target = &candidates->targets[i];

		if (object->is_new_to_run)
			add_target(object, target, &candidates->details[i]);
		else if (target->is_refused_here)
			run_count_loss(LOSS_DEFINITIONS, 1);
	}
	if (!object->is_new_to_run || !patches_of(object))
		return;
	for (struct symbol symbol = { 0 }; symbols_next(symbols, &symbol);) {
		const struct patch_target *target = candidates_at(candidates, symbol.address);

		if (target && target->is_wanted && !target->refusal &&
		    strcmp(target->symbol.name, symbol.name) != 0 &&
		    symbol_names_function(object, &symbol))
			add_shared_code(object, target->symbol.name, symbol.name);
	}
}
