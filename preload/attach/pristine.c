#include "attach/pristine.h"
#include "arch/moved_code.h"
#include "base/memory.h"
#include "base/sys.h"
#include "elf/object.h"
#include "record/recorder.h"
#include <string.h>

#pragma GCC visibility push(hidden)
extern const Elf64_Ehdr __ehdr_start;
extern char __start_lasting[], __stop_lasting[];
#pragma GCC visibility pop

/* The variables that begin as zeros follow those that do not. */
static struct {
	char *start;
	char *zeros;
	char *end;
	char *copy;
} variables MEMORY_LASTING;

static void find_variables(const struct object *own)
{
	const Elf64_Phdr *segment = object_segment_around(own, (uintptr_t)&variables, 1);
	const Elf64_Phdr *read_only = object_segment(own, PT_GNU_RELRO, NULL);
	char *base = (char *)own->load_bias;

	variables.start = base + segment->p_vaddr;
	if (read_only && read_only->p_vaddr + read_only->p_memsz > segment->p_vaddr)
		variables.start = base + read_only->p_vaddr + read_only->p_memsz;
	variables.zeros = base + segment->p_vaddr + segment->p_filesz;
	variables.end = base + segment->p_vaddr + segment->p_memsz;
}

/* The distance from the thread pointer to the library's block of thread-local variables. */
static intptr_t thread_offset(void)
{
	intptr_t within_block;

	__asm__("movq $current_recorder@dtpoff, %0" : "=r"(within_block));
	return (intptr_t)((uintptr_t)&current_recorder - arch_thread_pointer()) - within_block;
}

bool pristine_remember(struct attachment *attachment)
{
	const char *base = (const char *)&__ehdr_start;
	struct object own;

	if (variables.copy)
		return true;
	object_parse(&own, (uintptr_t)base, (const Elf64_Phdr *)(base + __ehdr_start.e_phoff),
		     __ehdr_start.e_phnum);
	find_variables(&own);

	const Elf64_Phdr *image = object_segment(&own, PT_TLS, NULL);
	size_t bytes = variables.zeros - variables.start;

	if (!(variables.copy = memory_map(bytes + image->p_memsz)))
		return false;
	memcpy(variables.copy, variables.start, bytes);
	attachment->thread_image =
		memcpy(variables.copy + bytes, base + image->p_vaddr, image->p_filesz);
	attachment->thread_bytes = image->p_memsz;
	attachment->thread_offset = thread_offset();
	return true;
}

/* Whole pages go back to the kernel, unless the program has locked them. */
static void clear(char *start, char *end)
{
	char *pages = (char *)page_ceiling((uintptr_t)start);

	if (pages < end && sys(SYS_madvise, pages, page_ceiling((uintptr_t)end) - (uintptr_t)pages,
			       MADV_DONTNEED) == 0)
		end = pages;
	memset(start, 0, end - start);
}

void pristine_restore(void)
{
	const size_t moved_bytes = (size_t)MOVED_CELLS * MOVED_CELL_BYTES;

	sys(SYS_madvise, arch_moved_code, moved_bytes, MADV_DONTNEED);
	sys(SYS_mprotect, arch_moved_code, moved_bytes, PROT_READ);
	clear(variables.zeros, variables.end);
	memcpy(variables.start, variables.copy, __start_lasting - variables.start);
	memcpy(__stop_lasting, variables.copy + (__stop_lasting - variables.start),
	       variables.zeros - __stop_lasting);
}
