#include "elf/object.h"
#include "base/memory.h"
#include "base/sys.h"
#include <string.h>

/* Whatever the segment claims: mold mixes alignments, and wider notes need no padding. */
#define NOTE_ALIGNMENT 4

const Elf64_Phdr *object_segment(const struct object *object, uint32_t type,
				 const Elf64_Phdr *previous)
{
	const Elf64_Phdr *end = object->segments + object->segment_count;

	for (const Elf64_Phdr *next = previous ? previous + 1 : object->segments; next < end;
	     next++)
		if (next->p_type == type)
			return next;
	return NULL;
}

void object_parse(struct object *object, uintptr_t load_bias, const Elf64_Phdr *segments,
		  size_t segment_count)
{
	*object = (struct object){
		.load_bias = load_bias,
		.segments = segments,
		.segment_count = segment_count,
	};
	object_for_each_segment(object, PT_LOAD, segment) {
		if (!object->image_bytes)
			object->image_start = load_bias + segment->p_vaddr;
		object->image_bytes =
			load_bias + segment->p_vaddr + segment->p_memsz - object->image_start;
		if (!(segment->p_flags & PF_X))
			continue;
		if (!object->code_start)
			object->code_start = load_bias + segment->p_vaddr;
		object->code_end = load_bias + segment->p_vaddr + segment->p_memsz;
	}
	object->code_bytes = object->code_end - object->code_start;

	const Elf64_Phdr *dynamic = object_segment(object, PT_DYNAMIC, NULL);

	dynamic_parse(&object->dynamic, load_bias,
		      dynamic ? (Elf64_Dyn *)(load_bias + dynamic->p_vaddr) : NULL);
}

void object_move(struct object *object, const struct object *now)
{
	object->load_bias = now->load_bias;
	object->segments = now->segments;
	object->code_start = now->code_start;
	object->code_end = now->code_end;
	object->image_start = now->image_start;
	object->dynamic = now->dynamic;
}

const Elf64_Phdr *object_segment_around(const struct object *object, uintptr_t address,
					size_t bytes)
{
	object_for_each_segment(object, PT_LOAD, segment) {
		uintptr_t offset = address - object->load_bias - segment->p_vaddr;

		if (offset < segment->p_memsz && bytes <= segment->p_memsz - offset)
			return segment;
	}
	return NULL;
}

struct code_bounds object_code_around(const struct object *object, uintptr_t address)
{
	const Elf64_Phdr *segment = object_holds_code(object, address)
					    ? object_segment_around(object, address, 1)
					    : NULL;

	if (!segment || !segment_is_readable_code(segment))
		return (struct code_bounds){ 0 };

	uintptr_t start = object->load_bias + segment->p_vaddr;

	return (struct code_bounds){ start, start + segment->p_memsz };
}

uintptr_t object_slot_behind(const struct object *object, struct arch_branch branch)
{
	uintptr_t end = object_code_around(object, branch.target).end;
	uintptr_t slot = end ? arch_plt_slot(branch.target, end) : branch.slot;
	const Elf64_Phdr *segment = slot ? object_segment_around(object, slot, WORD_BYTES) : NULL;

	return segment && segment->p_flags & PF_R && slot % WORD_BYTES == 0 ? slot : 0;
}

static uintptr_t align_up(uintptr_t address, size_t alignment)
{
	return (address + alignment - 1) & -alignment;
}

const void *notes_find(uintptr_t at, size_t all_bytes, const char *owner, uint32_t type,
		       size_t *bytes)
{
	uintptr_t end = at + all_bytes;

	while (at + sizeof(Elf64_Nhdr) <= end) {
		const Elf64_Nhdr *note = (const Elf64_Nhdr *)at;
		uintptr_t contents = align_up(at + sizeof(*note) + note->n_namesz, NOTE_ALIGNMENT);

		*bytes = note->n_descsz;
		if (contents + *bytes <= end && note->n_type == type &&
		    note->n_namesz == strlen(owner) + 1 &&
		    memcmp(note + 1, owner, note->n_namesz) == 0)
			return (const void *)contents;
		at = align_up(contents + *bytes, NOTE_ALIGNMENT);
	}
	return NULL;
}

const void *object_note(const struct object *object, const char *owner, uint32_t type,
			size_t *bytes)
{
	const void *found = NULL;

	object_for_each_segment(object, PT_NOTE, segment) {
		uintptr_t at = object->load_bias + segment->p_vaddr;

		if (!found && object_segment_around(object, at, segment->p_memsz))
			found = notes_find(at, segment->p_memsz, owner, type, bytes);
	}
	return found;
}

struct pages {
	uintptr_t start;
	uintptr_t end;
};

/* The loader rounds both ends down. */
static struct pages protected_pages(const struct object *object)
{
	const Elf64_Phdr *relro = object_segment(object, PT_GNU_RELRO, NULL);
	uintptr_t start = relro ? object->load_bias + relro->p_vaddr : 0;

	return (struct pages){ page_floor(start), page_floor(relro ? start + relro->p_memsz : 0) };
}

static bool set_access(struct pages pages, int access)
{
	return sys(SYS_mprotect, pages.start, pages.end - pages.start, access) == 0;
}

static void exchange(uintptr_t address, uintptr_t old, uintptr_t new)
{
	__atomic_compare_exchange_n((uintptr_t *)address, &old, new, false, __ATOMIC_RELEASE,
				    __ATOMIC_RELAXED);
}

/* A thread that exists already has copied the image's pointers. */
static void replace_in_thread_data(const struct object *object, uintptr_t address, uintptr_t old,
				   uintptr_t new)
{
	const Elf64_Phdr *image = object->thread_data ? object_segment(object, PT_TLS, NULL) : NULL;
	uintptr_t offset = image ? address - object->load_bias - image->p_vaddr : 0;

	if (image && offset < image->p_filesz)
		exchange(object->thread_data + offset, old, new);
}

bool object_replace_word(struct object *object, uintptr_t address, uintptr_t old, uintptr_t new)
{
	const Elf64_Phdr *segment = object_segment_around(object, address, sizeof(new));
	struct pages relro = protected_pages(object);

	if (!segment || address % sizeof(new) || segment->p_flags & PF_X)
		return false;
	/* The object may have been loaded afresh, and the loader still needs to write to it. */
	if (*(const uintptr_t *)address != old)
		return true;
	if (!(segment->p_flags & PF_W)) {
		struct pages page = { page_floor(address), page_floor(address) + page_bytes };

		if (!set_access(page, PROT_READ | PROT_WRITE))
			return false;
		exchange(address, old, new);
		return set_access(page, PROT_READ);
	}
	if (address >= relro.start && address < relro.end && !object->is_unprotected &&
	    !(object->is_unprotected = set_access(relro, PROT_READ | PROT_WRITE)))
		return false;
	exchange(address, old, new);
	replace_in_thread_data(object, address, old, new);
	return true;
}

void object_protect(struct object *object)
{
	if (object->is_unprotected)
		set_access(protected_pages(object), PROT_READ);
	object->is_unprotected = false;
}
