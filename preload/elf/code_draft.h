/*
 * Changes a copy of some code, and then puts it in the original's place in one step. So no page is
 * writable and executable, other threads can run on, and a kernel's refusal leaves all as it was.
 */
#ifndef TSCPROF_ELF_CODE_DRAFT_H
#define TSCPROF_ELF_CODE_DRAFT_H

#include "base/memory.h"
#include "elf/object.h"

/* Whole pages of one segment. */
struct code_draft {
	uintptr_t start;
	size_t bytes;
	uintptr_t copy; /* 0 until there is one */
};

static inline struct code_draft code_draft_around(uintptr_t start, uintptr_t end)
{
	return (struct code_draft){ page_floor(start), page_ceiling(end) - page_floor(start), 0 };
}

/* With the object's `file`, /proc/PID/maps goes on naming it. That may be negative. */
bool code_draft_open(struct code_draft *draft, const struct object *object,
		     const Elf64_Phdr *segment, int file);

/* Ignores bytes that belong elsewhere. */
void code_draft_write(const struct code_draft *draft, uintptr_t address, const void *code,
		      size_t bytes);

/* For a draft whose copy has been sealed. */
bool code_draft_install(const struct code_draft *draft);
void code_draft_discard(const struct code_draft *draft);

/* Makes finished code executable and read-only. */
bool code_seal(uintptr_t start, size_t bytes);

#endif
