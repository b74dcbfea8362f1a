#include "patch/module/edits.h"
#include "base/memory.h"
#include "base/sys.h"
#include "elf/code_draft.h"
#include "patch/module/job.h"
#include <string.h>

#define MAX_CODE_SEGMENTS 8

static size_t edits_bytes(size_t capacity)
{
	return sizeof(struct edits) + capacity * sizeof(struct edit);
}

struct edits *edits_create(size_t capacity)
{
	struct edits *edits = memory_map(edits_bytes(capacity));

	if (edits)
		edits->capacity = capacity;
	return edits;
}

void edits_destroy(struct edits *edits)
{
	if (edits)
		memory_unmap(edits, edits_bytes(edits->capacity));
}

void edits_add(struct edits *edits, uintptr_t address, const void *code, size_t bytes)
{
	struct edit *edit = &edits->list[edits->count++];

	edit->address = address;
	edit->bytes = bytes;
	memcpy(edit->code, code, bytes);
	memcpy(edit->original, (const void *)address, bytes);
}

static bool write_draft(const struct code_draft *draft, const struct edits *edits)
{
	for (const struct edit *edit = edits->list; edit < edits->list + edits->count; edit++)
		code_draft_write(draft, edit->address, edit->code, edit->bytes);
	return code_seal(draft->copy, draft->bytes);
}

static bool is_edited(const struct code_draft *draft, const struct edits *edits)
{
	for (size_t i = 0; i < edits->count; i++)
		if (edits->list[i].address - draft->start < draft->bytes)
			return true;
	return false;
}

static bool install(const struct code_draft *draft, int guards)
{
	if (guards)
		sys(SYS_mprotect, draft->copy, draft->bytes, PROT_READ | PROT_EXEC | guards);
	return code_draft_install(draft);
}

bool edits_apply(const struct edits *edits, const struct object *object, int file)
{
	struct code_draft drafts[MAX_CODE_SEGMENTS];
	size_t count = 0;
	bool is_sound = true;

	object_for_each_segment(object, PT_LOAD, segment) {
		uintptr_t start = object->load_bias + segment->p_vaddr;
		struct code_draft draft = code_draft_around(start, start + segment->p_filesz);

		if (!is_sound || !segment_is_readable_code(segment) || !is_edited(&draft, edits))
			continue;
		if ((is_sound = count < MAX_CODE_SEGMENTS)) {
			is_sound = code_draft_open(&draft, object, segment, file) &&
				   write_draft(&draft, edits);
			drafts[count++] = draft;
		}
	}
	for (size_t i = 0; i < count; i++)
		if (!(is_sound = is_sound && install(&drafts[i], cpu_code_guards(object))))
			code_draft_discard(&drafts[i]);
	return is_sound;
}
