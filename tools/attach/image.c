#include "attach/image.h"
#include "attach/boot.h"
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/user.h>

/* The lists are the process's own, and may be changing or hostile. */
#define MAX_OBJECTS 65536
#define MAX_SEGMENTS 64
#define MAX_DYNAMIC_ENTRIES 1024
#define MAX_CHAIN 4096
#define MAX_NAME_BYTES 64

#define GNU_HASH_SEED 5381
#define GNU_HASH_FACTOR 33
#define CODE_ALIGNMENT 16
#define POLL_US 100

typedef ARRAY(struct mapping) mapping_array;

static void parse_maps(char *maps, mapping_array *mappings)
{
	for (char *line; maps && *(line = strsep(&maps, "\n"));)
		ARRAY_ADD(mappings, mapping_parse(line));
}

static int compare_to_mapping(const void *key, const void *item)
{
	uint64_t address = *(const uint64_t *)key;
	const struct mapping *mapping = item;

	return address < mapping->start ? -1 : address >= mapping->end;
}

/* The mapping that begins the file which is mapped at this address, or NULL. */
static const struct mapping *first_mapping(const mapping_array *mappings, uint64_t address)
{
	const struct mapping *found = mappings->count
					      ? bsearch(&address, mappings->items, mappings->count,
							sizeof(*found), compare_to_mapping)
					      : NULL;

	for (size_t i = found ? found - mappings->items + 1 : 0; i--;)
		if (mappings->items[i].inode == found->inode && !mappings->items[i].offset &&
		    /* A small object's later segments may begin in its first page too. */
		    (!i || !found->inode || mappings->items[i - 1].inode != found->inode ||
		     mappings->items[i - 1].offset))
			return &mappings->items[i];
	return NULL;
}

static bool holds_string(const struct target *target, uint64_t address, const char *string)
{
	char found[MAX_NAME_BYTES];

	return strlen(string) < sizeof(found) &&
	       target_read(target, address, found, strlen(string) + 1) &&
	       !memcmp(found, string, strlen(string) + 1);
}

static void read_dynamic(const struct target *target, struct loaded_object *object,
			 struct range dynamic)
{
	Elf64_Dyn entries[MAX_DYNAMIC_ENTRIES];
	size_t bytes = dynamic.bytes < sizeof(entries) ? dynamic.bytes : sizeof(entries);
	uint64_t name = 0;

	if (!target_read(target, dynamic.start, entries, bytes))
		return;
	for (size_t i = 0; i < bytes / sizeof(*entries) && entries[i].d_tag != DT_NULL; i++) {
		uint64_t value = entries[i].d_un.d_val;
		/* The loader has added the bias, unless the section is read-only. */
		uint64_t address =
			range_holds(object->extent, value) ? value : value + object->bias;

		if (entries[i].d_tag == DT_SYMTAB)
			object->symbols = address;
		else if (entries[i].d_tag == DT_STRTAB)
			object->strings = address;
		else if (entries[i].d_tag == DT_GNU_HASH)
			object->gnu_hash = address;
		else if (entries[i].d_tag == DT_SONAME)
			name = value;
	}
	object->is_libc = name && (holds_string(target, object->strings + name, "libc.so.6") ||
				   holds_string(target, object->strings + name, "libpthread.so.0"));
}

static bool read_object(const struct target *target, const struct mapping *first,
			struct loaded_object *object)
{
	Elf64_Phdr segments[MAX_SEGMENTS];
	Elf64_Ehdr header;
	struct range dynamic = { 0 };

	if (!first || !target_read(target, first->start, &header, sizeof(header)) ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phnum > MAX_SEGMENTS ||
	    !target_read(target, first->start + header.e_phoff, segments,
			 header.e_phnum * sizeof(*segments)))
		return false;
	*object = (struct loaded_object){ .extent.start = first->start, .first_mapping = *first };
	for (const Elf64_Phdr *at = segments; at < segments + header.e_phnum; at++) {
		if (at->p_type == PT_LOAD && !object->extent.bytes)
			object->bias = first->start - (at->p_vaddr & PAGE_MASK);

		uint64_t end = object->bias + at->p_vaddr + at->p_memsz;

		if (at->p_type == PT_DYNAMIC)
			dynamic = (struct range){ object->bias + at->p_vaddr, at->p_memsz };
		if (at->p_type == PT_LOAD)
			object->extent.bytes = end - object->extent.start;
		end += -end % CODE_ALIGNMENT;
		if (at->p_type == PT_LOAD && at->p_flags == (PF_R | PF_X))
			object->spare = (struct range){ end, -end % PAGE_SIZE };
	}
	read_dynamic(target, object, dynamic);
	object->first_mapping.name = object->path = memory_copy_string(first->name);
	return true;
}

static uint32_t read_u32(const struct target *target, uint64_t address)
{
	uint32_t value = 0;

	target_read(target, address, &value, sizeof(value));
	return value;
}

struct range image_symbol(const struct image *image, const struct loaded_object *object,
			  const char *name)
{
	const struct target *target = image->target;
	struct {
		uint32_t bucket_count, first_symbol, filter_words, filter_shift;
	} table;
	uint32_t hash = GNU_HASH_SEED;

	if (!object->gnu_hash || !target_read(target, object->gnu_hash, &table, sizeof(table)) ||
	    !table.bucket_count)
		return (struct range){ 0 };
	for (const char *at = name; *at; at++)
		hash = hash * GNU_HASH_FACTOR + (uint8_t)*at;

	uint64_t buckets = object->gnu_hash + sizeof(table) + table.filter_words * sizeof(uint64_t);
	uint64_t chain = buckets + table.bucket_count * sizeof(hash);
	uint64_t first = read_u32(target, buckets + hash % table.bucket_count * sizeof(hash));

	for (uint64_t i = first; first && i < first + MAX_CHAIN; i++) {
		uint32_t link = read_u32(target, chain + (i - table.first_symbol) * sizeof(hash));
		Elf64_Sym symbol;

		if ((link | 1) == (hash | 1) &&
		    target_read(target, object->symbols + i * sizeof(symbol), &symbol,
				sizeof(symbol)) &&
		    symbol.st_shndx != SHN_UNDEF &&
		    holds_string(target, object->strings + symbol.st_name, name))
			return (struct range){ symbol.st_value +
						       (ELF64_ST_TYPE(symbol.st_info) == STT_TLS
								? 0
								: object->bias),
					       symbol.st_size };
		if (link & 1)
			break;
	}
	return (struct range){ 0 };
}

struct range image_libc_symbol(const struct image *image, const char *name)
{
	struct range found = image_symbol(image, image->libc, name);

	ARRAY_EACH(object, &image->objects)
		if (!found.bytes && object->is_libc && object != image->libc)
			found = image_symbol(image, object, name);
	return found;
}

const struct loaded_object *image_object_at(const struct image *image, uint64_t address)
{
	ARRAY_EACH(object, &image->objects)
		if (range_holds(object->extent, address))
			return object;
	return NULL;
}

/* Returns false if this is not glibc's loader. One that has only just started has no list yet. */
static bool find_list(struct image *image, const struct mapping *first)
{
	struct loaded_object loader;
	struct r_debug debug = { 0 };

	if (!read_object(image->target, first, &loader))
		return false;
	free(loader.path);
	if (!image_symbol(image, &loader, "_rtld_global").start)
		return false;
	target_read(image->target, image_symbol(image, &loader, "_r_debug").start, &debug,
		    sizeof(debug));
	image->list = (uintptr_t)debug.r_map;
	return true;
}

/* Returns false if a dlopen or dlclose in another thread broke the chain just then. */
static bool read_list(struct image *image, const mapping_array *mappings)
{
	struct link_map entry;
	struct loaded_object object;
	uint64_t previous = 0;
	uint64_t next = image->list;

	for (int i = 0; next && i < MAX_OBJECTS;
	     i++, previous = next, next = (uintptr_t)entry.l_next) {
		if (!target_read(image->target, next, &entry, sizeof(entry)) ||
		    (uintptr_t)entry.l_prev != previous)
			return false;
		if (read_object(image->target, first_mapping(mappings, (uintptr_t)entry.l_ld),
				&object))
			ARRAY_ADD(&image->objects, object);
	}
	return true;
}

static void find_roles(struct image *image)
{
	ARRAY_EACH(object, &image->objects) {
		if (!image->libc && object->is_libc &&
		    image_symbol(image, object, "dl_iterate_phdr").start)
			image->libc = object;
		if (!image->attachment &&
		    (image->attachment = image_symbol(image, object, ATTACHMENT_SYMBOL).start))
			image->library = object;
	}
	/* None of the objects up to the loader is ever unloaded. The vDSO has no inode. */
	for (size_t i = image->loader ? image->loader - image->objects.items + 1 : 0; i--;) {
		const struct loaded_object *object = &image->objects.items[i];

		if (!image->boot && object->first_mapping.inode &&
		    object->spare.bytes >= boot_bytes())
			image->boot = object->spare.start;
	}
}

static struct error *refuse_foreign(const struct target *target)
{
	AUTO_CLOSE int program = openat(target->directory, "exe", O_RDONLY | O_CLOEXEC);
	Elf64_Ehdr header;

	if (program >= 0 && read(program, &header, sizeof(header)) == sizeof(header) &&
	    header.e_ident[EI_CLASS] == ELFCLASS32)
		return error_create("it is a 32-bit program, and tscprof records only 64-bit ones");
	return error_create(
		"it is %s, and tscprof attaches only to programs that load glibc; `tscprof --annotate PROGRAM` can sample it from its start",
		target_auxiliary_value(target, AT_BASE) ? "linked with musl or another C library"
							: "statically linked");
}

enum reading {
	READ_WHOLE,
	READ_TORN,
	READ_TOO_EARLY,
	READ_FOREIGN,
};

static enum reading read_once(struct image *image, const struct target *target)
{
	/* An exec fills in the auxiliary vector after it has mapped the program and the loader. */
	uint64_t program = target_auxiliary_value(target, AT_PHDR);
	/* In `ld.so ./app`, the program that the kernel loaded is the loader. */
	uint64_t loader = target_auxiliary_value(target, AT_BASE) ?: program;
	AUTO_FREE char *maps = target_file(target, NULL, "maps");
	AUTO_ARRAY mapping_array mappings = { 0 };

	parse_maps(maps, &mappings);
	image_deinit(image);
	image->target = target;
	if (!program)
		return READ_TOO_EARLY;
	if (!find_list(image, first_mapping(&mappings, loader)))
		return READ_FOREIGN;
	if (!read_list(image, &mappings))
		return READ_TORN;
	image->loader = image_object_at(image, loader);
	find_roles(image);
	return image->libc && image->loader ? READ_WHOLE : READ_TOO_EARLY;
}

struct error *image_read(struct image *image, const struct target *target)
{
	for (uint64_t deadline_ns = now_ns() + PATIENCE_NS;; usleep(POLL_US)) {
		enum reading reading = read_once(image, target);
		struct error *error = target_check_present(target);

		if (error || reading == READ_WHOLE)
			return error;
		if (reading == READ_FOREIGN)
			return refuse_foreign(target);
		if (now_ns() > deadline_ns)
			return error_create(reading == READ_TORN
						    ? "its list of libraries cannot be read"
						    : "it has not loaded glibc yet; try again");
	}
}

bool image_lacks_object_at(const struct image *image, uint64_t address)
{
	struct link_map entry;
	size_t i = 0;

	/* Reading the maps would take long, and the list says whether there is a need. */
	for (uint64_t next = image->list;
	     next && i < MAX_OBJECTS && target_read(image->target, next, &entry, sizeof(entry));
	     i++, next = (uintptr_t)entry.l_next)
		if (address >= entry.l_addr && address < (uintptr_t)entry.l_ld && entry.l_addr &&
		    !image_object_at(image, (uintptr_t)entry.l_ld))
			return true;
	return false;
}

void image_deinit(struct image *image)
{
	ARRAY_EACH(object, &image->objects)
		free(object->path);
	free(image->objects.items);
	memset(image, 0, sizeof(*image));
}

bool image_attachment(const struct image *image, struct attachment *attachment)
{
	bool is_read = image->attachment && target_read(image->target, image->attachment,
							attachment, sizeof(*attachment));

	if (!is_read)
		*attachment = (struct attachment){ 0 };
	attachment->complaint[sizeof(attachment->complaint) - 1] = '\0';
	return is_read;
}

bool image_plant_boot(const struct image *image)
{
	AUTO_FREE char *found = memory_zeroed(boot_bytes(), 1);

	return image->boot && target_read(image->target, image->boot, found, boot_bytes()) &&
	       (!memcmp(found, boot_code, boot_bytes()) ||
		target_write(image->target, image->boot, boot_code, boot_bytes()));
}
