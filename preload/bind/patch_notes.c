#include "bind/patch_notes.h"
#include "bind/census.h"
#include "bind/patch_policy.h"
#include "run/run.h"
#include "shared/pattern_match.h"

#define DETAIL_BYTES 512

static void note_joined(enum trace_symbol_status status, struct object *object, const char *name,
			const char *before, const char *after)
{
	char buffer[DETAIL_BYTES];
	struct text detail = text_over(buffer, sizeof(buffer));

	text_add(&detail, before);
	text_add(&detail, after);
	census_note(status, object, name, buffer);
}

static void note_target(struct object *object, const struct patch_target *target,
			const struct candidate *detail, bool is_late)
{
	const char *name = target->symbol.name;

	if (target->is_wanted && target->refusal && detail->is_exported && !object->is_executable)
		note_joined(SYMBOL_INTERNAL_MISSED, object, name,
			    "it was not patched: ", target->refusal);
	else if (target->is_wanted && target->refusal)
		census_note(SYMBOL_REFUSED, object, name, target->refusal);
	else if (target->is_wanted && is_late)
		census_note(
			SYMBOL_INTERNAL_MISSED, object, name,
			"the loader gave no notice of its library, so early calls may be missing");
	else if (target->is_wanted)
		census_note(SYMBOL_PATCHED, object, name, "");
	else if (detail->is_called_directly)
		census_note(SYMBOL_INTERNAL_MISSED, object, name, "");
	else if (!detail->is_exported && !target->refusal && target->symbol.bytes &&
		 !policy_is_glibc(object))
		census_note(SYMBOL_LOCAL, object, name, "");
}

/* Such as a constructor's two variants, or `read` and `__libc_read`. */
static bool is_same_in_source(const char *one, const char *other)
{
	struct pattern_subject first;
	struct pattern_subject second;

	pattern_subject_init(&first, one, NULL);
	pattern_subject_init(&second, other, NULL);
	pattern_subject_decode(&first);
	pattern_subject_decode(&second);
	return span_equals(first.plain, second.plain) ||
	       (other[0] == '_' && span_take_suffix(&second.plain, one));
}

/* Aliases, and functions that a compiler or linker found to be identical, have one entry. */
static void note_shared_code(struct object *object, const char *patched, const char *other)
{
	if (is_same_in_source(patched, other))
		return;
	if (policy_wish(object, other) != WISH_NONE)
		census_note(SYMBOL_FOLDED, object, other, patched);
	census_note(SYMBOL_SHARED, object, patched, other);
}

void patch_notes_write(const struct candidates *candidates, const struct symbols *symbols,
		       bool is_late)
{
	struct object *object = candidates->object;

	for (size_t i = 0; i < candidates->count; i++) {
		const struct patch_target *target = &candidates->targets[i];

		if (object->is_new_to_run)
			note_target(object, target, &candidates->details[i], is_late);
		else if (target->is_refused_here)
			run_count_loss(LOSS_FUNCTIONS, 1);
	}
	if (!object->is_new_to_run || !object->patches)
		return;
	for (struct symbol symbol = { 0 }; symbols_next(symbols, &symbol);) {
		const struct patch_target *target = candidates_at(candidates, symbol.address);

		if (target && target->is_wanted && !target->refusal &&
		    strcmp(target->symbol.name, symbol.name) != 0 &&
		    symbol_names_function(object, &symbol))
			note_shared_code(object, target->symbol.name, symbol.name);
	}
}
