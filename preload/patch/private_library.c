#include "patch/private_library.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/sys.h"
#include "elf/elf_file.h"
#include <string.h>

static int access_of(const Elf64_Phdr *segment)
{
	return PROT_READ | (segment->p_flags & PF_W   ? PROT_WRITE
			    : segment->p_flags & PF_X ? PROT_EXEC
						      : 0);
}

/* What lies beyond the file's part is already there, as zeroed memory. */
static bool map_segment(const struct elf_file *file, const Elf64_Phdr *segment, uintptr_t bias)
{
	uintptr_t start = page_floor(bias + segment->p_vaddr);
	uintptr_t end = bias + segment->p_vaddr + segment->p_filesz;

	if (segment->p_offset + segment->p_filesz > file->bytes ||
	    (segment->p_filesz &&
	     sys(SYS_mmap, start, end - start, access_of(segment), MAP_PRIVATE | MAP_FIXED,
		 file->fd, page_floor(segment->p_offset)) < 0))
		return false;
	if (segment->p_flags & PF_W)
		memset((void *)end, 0, page_ceiling(end) - end);
	return true;
}

static bool map_segments(struct object *library, const struct elf_file *file)
{
	struct object layout = { .segments = elf_file_segments(file),
				 .segment_count = file->header->e_phnum };
	size_t bytes = 0;

	if (!layout.segments || file->header->e_type != ET_DYN)
		return false;
	object_for_each_segment(&layout, PT_LOAD, segment)
		bytes = segment->p_vaddr + segment->p_memsz;

	uintptr_t bias = (uintptr_t)memory_map(bytes);

	object_for_each_segment(&layout, PT_LOAD, segment)
		if (!bias || !map_segment(file, segment, bias)) {
			memory_unmap((void *)bias, bytes);
			return false;
		}
	if (bias)
		object_parse(library, bias, (const Elf64_Phdr *)(bias + file->header->e_phoff),
			     layout.segment_count);
	return bias;
}

bool private_library_map(struct object *library, int fd)
{
	struct elf_file file;
	bool is_mapped = elf_file_adopt(&file, fd) && map_segments(library, &file);

	elf_file_close(&file);
	return is_mapped;
}

/* A library reaches this only once it has found its own state broken, and cannot go on. */
static void fail_check(void)
{
	complain("a check failed inside the instruction decoder", NULL);
	__builtin_trap();
}

static uintptr_t resolve(const struct object *library, const struct object *provider,
			 const Elf64_Sym *symbol)
{
	/* The checking forms only have one more argument. */
	static const struct {
		const char *name;
		const void *address;
	} own[] = {
		{ "memcpy", memcpy },
		{ "__memcpy_chk", memcpy },
		{ "memmove", memmove },
		{ "memset", memset },
		{ "__memset_chk", memset },
		{ "strlen", strlen },
		{ "__memmove_chk", memmove },
		{ "memcmp", memcmp },
		{ "strcmp", strcmp },
		{ "__assert_fail", fail_check },
		{ "__stack_chk_fail", fail_check },
	};
	const char *name = dynamic_name(&library->dynamic, symbol);

	if (symbol->st_shndx != SHN_UNDEF)
		return library->load_bias + symbol->st_value;
	for (size_t i = 0; i < sizeof(own) / sizeof(*own); i++)
		if (strcmp(name, own[i].name) == 0)
			return (uintptr_t)own[i].address;
	return provider ? (uintptr_t)dynamic_find_address(&provider->dynamic, name) : 0;
}

static bool relocate(const struct object *library, const struct object *provider,
		     const Elf64_Rela *relocations, size_t count)
{
	for (const Elf64_Rela *at = relocations; at < relocations + count; at++) {
		uint32_t type = ELF64_R_TYPE(at->r_info);
		uintptr_t value = library->load_bias;

		if (type == ARCH_RELOCATION_GLOB_DAT || type == ARCH_RELOCATION_JUMP_SLOT ||
		    type == ARCH_RELOCATION_ABSOLUTE)
			value = resolve(library, provider,
					dynamic_symbol_of(&library->dynamic, at));
		else if (type != ARCH_RELOCATION_RELATIVE)
			return false;
		if (!value &&
		    ELF64_ST_BIND(dynamic_symbol_of(&library->dynamic, at)->st_info) != STB_WEAK)
			return false;
		*(uintptr_t *)(library->load_bias + at->r_offset) = value + at->r_addend;
	}
	return true;
}

static void add_bias(void *library, uintptr_t *word)
{
	*word += ((const struct object *)library)->load_bias;
}

bool private_library_link(struct object *library, const struct object *provider)
{
	const struct dynamic *dynamic = &library->dynamic;

	dynamic_visit_packed(dynamic, add_bias, library);
	return relocate(library, provider, dynamic->relocations, dynamic->relocation_count) &&
	       relocate(library, provider, dynamic->call_relocations, dynamic->call_count);
}

const char *private_library_text(const struct object *library, int64_t tag)
{
	const Elf64_Phdr *segment = object_segment(library, PT_DYNAMIC, NULL);

	for (const Elf64_Dyn *at = segment ? (void *)(library->load_bias + segment->p_vaddr) : NULL;
	     at && at->d_tag != DT_NULL; at++)
		if (at->d_tag == tag)
			return library->dynamic.strings + at->d_un.d_val;
	return NULL;
}
