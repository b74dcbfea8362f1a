/* The file's bytes, by way of its program headers. */
#include "symbols/binary_parts.h"

bool segment_find(const struct binary *binary, uint32_t type,
		  bool (*accepts)(const GElf_Phdr *segment, uint64_t wanted), uint64_t wanted,
		  GElf_Phdr *segment)
{
	for (int i = 0; gelf_getphdr(binary->elf, i, segment); i++)
		if (segment->p_type == type && (!accepts || accepts(segment, wanted)))
			return true;
	return false;
}

static bool holds_offset(const GElf_Phdr *segment, uint64_t offset)
{
	return offset - segment->p_offset < segment->p_filesz;
}

static bool holds_address(const GElf_Phdr *segment, uint64_t address)
{
	return address - segment->p_vaddr < segment->p_filesz;
}

unsigned binary_machine(const struct binary *binary)
{
	GElf_Ehdr header;

	return gelf_getehdr(binary->elf, &header) ? header.e_machine : EM_NONE;
}

bool binary_address_of_offset(const struct binary *binary, uint64_t offset, uint64_t *address)
{
	GElf_Phdr segment;

	if (!segment_find(binary, PT_LOAD, holds_offset, offset, &segment))
		return false;
	*address = offset - segment.p_offset + segment.p_vaddr;
	return true;
}

const uint8_t *binary_bytes(const struct binary *binary, uint64_t address, uint64_t bytes)
{
	size_t file_bytes = 0;
	const uint8_t *file = (const uint8_t *)elf_rawfile(binary->elf, &file_bytes);
	GElf_Phdr segment;

	if (!file || !segment_find(binary, PT_LOAD, holds_address, address, &segment))
		return NULL;

	uint64_t within = address - segment.p_vaddr;
	uint64_t offset = segment.p_offset + within;

	if (bytes > segment.p_filesz - within || offset > file_bytes || bytes > file_bytes - offset)
		return NULL;
	return file + offset;
}
