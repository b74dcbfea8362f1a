#include "patch/module/edits.h"
#include "base/memory.h"
#include "base/sys.h"
#include "patch/module/job.h"
#include <string.h>

#define MAX_CODE_SEGMENTS 8

/* A segment's whole pages, and where they are being changed. */
struct draft {
	uintptr_t start;
	size_t bytes;
	uintptr_t copy;
};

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
}

bool code_seal(uintptr_t start, size_t bytes)
{
	__builtin___clear_cache((char *)start, (char *)start + bytes);
	return sys(SYS_mprotect, start, bytes, PROT_READ | PROT_EXEC) == 0;
}

static bool pages_differ(const uint64_t *left, const uint64_t *right)
{
	uint64_t difference = 0;

	for (size_t i = 0; i < page_bytes / sizeof(*left); i += 2)
		difference |= (left[i] ^ right[i]) | (left[i + 1] ^ right[i + 1]);
	return difference;
}

static bool write_draft(struct draft *draft, const struct edits *edits, int file, off_t offset)
{
	long copy = sys(SYS_mmap, NULL, draft->bytes, PROT_READ | PROT_WRITE,
			MAP_PRIVATE | (file < 0 ? MAP_ANONYMOUS : 0), file, file < 0 ? 0 : offset);

	if (copy < 0)
		return false;
	draft->copy = copy;
	/* Breakpoints and text relocations must stay. All other pages remain shared. */
	for (size_t at = 0; at < draft->bytes; at += page_bytes)
		if (pages_differ((void *)(copy + at), (void *)(draft->start + at)))
			memcpy((void *)(copy + at), (void *)(draft->start + at), page_bytes);
	for (const struct edit *edit = edits->list; edit < edits->list + edits->count; edit++)
		if (edit->address - draft->start < draft->bytes)
			memcpy((void *)(copy + edit->address - draft->start), edit->code,
			       edit->bytes);
	return code_seal(copy, draft->bytes);
}

static bool is_edited(const struct draft *draft, const struct edits *edits)
{
	for (size_t i = 0; i < edits->count; i++)
		if (edits->list[i].address - draft->start < draft->bytes)
			return true;
	return false;
}

static bool install(const struct draft *draft, int guards)
{
	if (guards)
		sys(SYS_mprotect, draft->copy, draft->bytes, PROT_READ | PROT_EXEC | guards);
	return sys(SYS_mremap, draft->copy, draft->bytes, draft->bytes,
		   MREMAP_MAYMOVE | MREMAP_FIXED, draft->start) >= 0;
}

bool edits_apply(const struct edits *edits, const struct object *object, int file)
{
	struct draft drafts[MAX_CODE_SEGMENTS];
	size_t count = 0;
	bool is_sound = true;

	object_for_each_segment(object, PT_LOAD, segment) {
		uintptr_t start = object->load_bias + segment->p_vaddr;
		struct draft draft = { page_floor(start),
				       page_ceiling(start + segment->p_filesz) - page_floor(start),
				       0 };

		if (!is_sound || !segment_is_readable_code(segment) || !is_edited(&draft, edits))
			continue;
		if ((is_sound = count < MAX_CODE_SEGMENTS)) {
			is_sound = write_draft(&draft, edits, file,
					       (off_t)page_floor(segment->p_offset));
			drafts[count++] = draft;
		}
	}
	for (size_t i = 0; i < count; i++)
		if (!(is_sound = is_sound && install(&drafts[i], cpu_code_guards(object))))
			memory_unmap((void *)drafts[i].copy, drafts[i].bytes);
	return is_sound;
}
