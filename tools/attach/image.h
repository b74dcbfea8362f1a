/* The objects that a process has loaded, read from its memory. Their files may be long gone. */
#ifndef TSCPROF_TOOLS_ATTACH_IMAGE_H
#define TSCPROF_TOOLS_ATTACH_IMAGE_H

#include "attach/target.h"
#include "shared/format/attachment.h"
#include "symbols/mapped_files.h"

struct range {
	uint64_t start;
	uint64_t bytes;
};

static inline bool range_holds(struct range range, uint64_t address)
{
	return address - range.start < range.bytes;
}

struct loaded_object {
	struct range extent;
	struct range spare; /* what is left of the last page of its code */
	uint64_t bias;
	char *path; /* as /proc/PID/maps has it */
	struct mapping first_mapping;
	uint64_t symbols;
	uint64_t strings;
	uint64_t gnu_hash;
	bool is_libc;
};

struct image {
	const struct target *target;
	ARRAY(struct loaded_object) objects; /* the executable first */
	const struct loaded_object *loader;
	const struct loaded_object *libc;
	const struct loaded_object *library; /* libtscprof.so, or NULL */
	uint64_t attachment;		     /* its address there, or 0 */
	uint64_t list;			     /* the first entry of the loader's */
	uint64_t boot; /* room for the boot code, which is the same at every visit; or 0 */
};

/* The image starts as zeros, and may be read again. This waits for glibc, and refuses any other. */
struct error *image_read(struct image *image, const struct target *target);
void image_deinit(struct image *image);

const struct loaded_object *image_object_at(const struct image *image, uint64_t address);

/* Whether there is an object at this address now, which was loaded after the image was read. */
bool image_lacks_object_at(const struct image *image, uint64_t address);

/* What the object exports under this name, or zeros. Thread-local data has its offset as start. */
struct range image_symbol(const struct image *image, const struct loaded_object *object,
			  const char *name);
/* The same from libc or, before glibc 2.34, libpthread. */
struct range image_libc_symbol(const struct image *image, const char *name);

/* Fails, and gives zeros, if the process has no library of ours. */
bool image_attachment(const struct image *image, struct attachment *attachment);

/* Writes the boot code into its place, unless it is there already. */
bool image_plant_boot(const struct image *image);

#endif
