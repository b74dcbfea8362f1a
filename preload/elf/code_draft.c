#include "elf/code_draft.h"
#include "base/sys.h"
#include <string.h>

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

bool code_draft_open(struct code_draft *draft, const struct object *object,
		     const Elf64_Phdr *segment, int file)
{
	uintptr_t offset = draft->start - object->load_bias - segment->p_vaddr + segment->p_offset;
	long copy = sys(SYS_mmap, NULL, draft->bytes, PROT_READ | PROT_WRITE,
			MAP_PRIVATE | (file < 0 ? MAP_ANONYMOUS : 0), file, file < 0 ? 0 : offset);

	if (copy < 0)
		return false;
	draft->copy = copy;
	/* Breakpoints and text relocations must stay. All other pages remain shared. */
	for (size_t at = 0; at < draft->bytes; at += page_bytes)
		if (pages_differ((void *)(copy + at), (void *)(draft->start + at)))
			memcpy((void *)(copy + at), (void *)(draft->start + at), page_bytes);
	return true;
}

void code_draft_write(const struct code_draft *draft, uintptr_t address, const void *code,
		      size_t bytes)
{
	if (address - draft->start < draft->bytes)
		memcpy((void *)(draft->copy + address - draft->start), code, bytes);
}

bool code_draft_install(const struct code_draft *draft)
{
	return sys(SYS_mremap, draft->copy, draft->bytes, draft->bytes,
		   MREMAP_MAYMOVE | MREMAP_FIXED, draft->start) >= 0;
}

void code_draft_discard(const struct code_draft *draft)
{
	if (draft->copy)
		sys(SYS_munmap, draft->copy, draft->bytes);
}
