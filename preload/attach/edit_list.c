#include "attach/edit_list.h"
#include "base/memory.h"
#include "elf/objects.h"
#include "patch/module/edits.h"
#include "patch/module/x86_64/cell.h"
#include "patch/patches.h"
#include "shared/text/text.h"

_Static_assert(MAX_EDIT_BYTES == ATTACH_EDIT_BYTES, "an edit fits its entry");

/* A nop has no place in a cell, and gets that of the next instruction. */
static void find_places(const struct edit *edit, uint8_t places[ATTACH_MOVED_BYTES])
{
	const struct cell *cell = (const struct cell *)edit->body;
	size_t place = 0;

	for (size_t i = 1; i < edit->moved_bytes; i++) {
		while (place < MOVED_CODE_BYTES - 1 &&
		       (cell->marks[place] & MARK_OFFSET_MASK) < edit->address + i - cell->origin)
			place++;
		places[i] = place;
	}
}

static void describe(const struct object *object, struct attach_edit *entry)
{
	const struct edits *edits = object->patches->result.edits;
	uintptr_t witness =
		page_floor(object->load_bias + object_segment(object, PT_LOAD, NULL)->p_vaddr);
	uint64_t hash = text_hash(TEXT_HASH_SEED, (const void *)witness, ATTACH_WITNESS_BYTES);

	object->patches->listed = entry;
	for (const struct edit *edit = edits->list; edit < edits->list + edits->count;
	     edit++, entry++) {
		*entry = (struct attach_edit){ edit->address,
					       witness,
					       hash,
					       edit->body,
					       .moved_bytes = edit->moved_bytes,
					       .bytes = edit->bytes };
		memcpy(entry->code, edit->code, edit->bytes);
		memcpy(entry->original, edit->original, edit->bytes);
		/* Where only nops were in the way, the body is the code behind them. */
		if (edit->body != edit->address + edit->moved_bytes)
			find_places(edit, entry->places);
	}
}

bool edit_list_publish(struct attachment *attachment)
{
	size_t count = 0;

	objects_for_each(object)
		if (patches_of(object))
			count += object->patches->result.edits->count;

	if (!count) {
		attachment->edit_count = 0;
		return true;
	}

	struct attach_edit *list = memory_map(count * sizeof(*list));

	if (!list)
		return false;
	attachment->edits = list;
	attachment->edit_count = count;
	objects_for_each(object) {
		if (!patches_of(object))
			continue;
		describe(object, list);
		list += object->patches->result.edits->count;
	}
	return true;
}
