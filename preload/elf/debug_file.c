#include "elf/debug_file.h"
#include "shared/select/names_file.h"
#include "shared/text/text.h"
#include <string.h>

#define DEBUG_ROOT "/usr/lib/debug"
/* This may run on a thread's small stack. */
#define PATH_BYTES 1024
#define CRC_POLYNOMIAL 0xedb88320

static bool open_by_build_id(struct elf_file *debug, const struct trace_file_identity *identity)
{
	char buffer[PATH_BYTES];
	struct text path = text_over(buffer, sizeof(buffer));

	text_add(&path, DEBUG_ROOT "/.build-id/");
	for (size_t i = 0; i < identity->build_id_bytes; i++) {
		text_add(&path, i == 1 ? "/" : "");
		text_add(&path, identity->build_id[i] < 16 ? "0" : "");
		text_add_hex(&path, identity->build_id[i]);
	}
	text_add(&path, ".debug");
	if (elf_file_open(debug, buffer) && elf_file_has_build_id(debug, identity))
		return true;
	elf_file_close(debug);
	return false;
}

/* zlib's CRC-32, which a debug link holds. */
static uint32_t checksum_of(const struct elf_file *file)
{
	uint32_t table[UINT8_MAX + 1];
	uint32_t sum = UINT32_MAX;

	for (uint32_t byte = 0; byte <= UINT8_MAX; byte++) {
		table[byte] = byte;
		for (int bit = 0; bit < 8; bit++)
			table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? CRC_POLYNOMIAL : 0);
	}
	for (size_t i = 0; i < file->bytes; i++)
		sum = table[(uint8_t)sum ^ ((const uint8_t *)file->header)[i]] ^ sum >> 8;
	return ~sum;
}

static bool is_linked(const struct elf_file *debug, const struct object *object, uint32_t checksum)
{
	if (!elf_file_section(debug, SHT_SYMTAB, ".symtab"))
		return false;
	return object->identity.build_id_bytes ? elf_file_has_build_id(debug, &object->identity)
					       : checksum_of(debug) == checksum;
}

static bool open_by_link(struct elf_file *debug, const struct object *object, const char *name,
			 uint32_t checksum)
{
	static const struct {
		const char *root;
		const char *below;
	} places[] = { { "", "/" }, { "", "/.debug/" }, { DEBUG_ROOT, "/" } };
	const char *slash = strrchr(object->path, '/');
	char buffer[PATH_BYTES];

	for (size_t i = 0; slash && i < sizeof(places) / sizeof(*places); i++) {
		struct text path = text_over(buffer, sizeof(buffer));

		text_add(&path, places[i].root);
		text_add_bytes(&path, object->path, slash - object->path);
		text_add(&path, places[i].below);
		text_add(&path, name);
		if (elf_file_open(debug, buffer) && is_linked(debug, object, checksum))
			return true;
		elf_file_close(debug);
	}
	return false;
}

bool debug_file_open(struct elf_file *debug, const struct object *object,
		     const struct elf_file *own)
{
	if (object->identity.build_id_bytes && open_by_build_id(debug, &object->identity))
		return true;

	/* A link is a name, and at the end a checksum. */
	const Elf64_Shdr *section = elf_file_section(own, SHT_PROGBITS, ".gnu_debuglink");
	const char *link = elf_file_contents(own, section);
	uint32_t checksum;

	if (!link || section->sh_size <= sizeof(checksum) ||
	    link[section->sh_size - sizeof(checksum) - 1])
		return false;
	memcpy(&checksum, link + section->sh_size - sizeof(checksum), sizeof(checksum));
	return open_by_link(debug, object, link, checksum);
}

const char *debug_file_names_directory;

bool debug_file_open_names(struct elf_file *names, const struct object *object)
{
	char buffer[PATH_BYTES];
	struct text path = text_over(buffer, sizeof(buffer));

	if (!debug_file_names_directory)
		return false;
	names_file_add_path(&path, debug_file_names_directory, &object->identity,
			    sizeof(object->identity));
	return elf_file_open(names, buffer);
}
