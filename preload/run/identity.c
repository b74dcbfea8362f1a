#include "run/identity.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/sys.h"
#include "elf/system.h"
#include "run/run.h"
#include "shared/select/system_path.h"
#include "shared/text/span.h"
#include "shared/text/text.h"
#include <limits.h>
#include <string.h>

#define SEEN_PROBES 16
#define SEEN_IN_USE 1ULL
#define SEEN_NEEDS_NO_PATCH 2ULL

void identity_read(struct object *object, const char *loaded_as)
{
	struct trace_file_identity *identity = &object->identity;
	size_t bytes;
	const void *build_id = object_note(object, ELF_NOTE_GNU, NT_GNU_BUILD_ID, &bytes);
	struct stat status;

	if (build_id && bytes && bytes <= sizeof(identity->build_id)) {
		memcpy(identity->build_id, build_id, bytes);
		identity->build_id_bytes = bytes;
	} else if (sys_stat(object->is_executable ? OWN_EXECUTABLE : loaded_as, 0, &status) == 0) {
		identity->file_bytes = status.st_size;
		identity->modified_ns = timespec_ns(status.st_mtim);
	}
}

static const char *executable_path(void)
{
	char path[PATH_MAX];
	/* Run as `ld.so ./app`, the link names the loader, and the kernel loaded no interpreter. */
	long bytes = system_functions.auxiliary_value(AT_BASE)
			     ? sys(SYS_readlinkat, AT_FDCWD, OWN_EXECUTABLE, path, sizeof(path) - 1)
			     : 0;

	if (bytes <= 0)
		return file_absolute_path(
			(const char *)system_functions.auxiliary_value(AT_EXECFN));

	struct span name = span_over(path, bytes);

	span_take_suffix(&name, PATH_DELETED_SUFFIX);
	path[span_bytes(name)] = '\0';
	return memory_keep_string(path);
}

const char *identity_path(const char *loaded_as, bool is_executable)
{
	const char *path = is_executable	    ? executable_path()
			   : strchr(loaded_as, '/') ? file_absolute_path(loaded_as)
						    : NULL;

	/* The vDSO has no path, and a deleted working directory has none either. */
	return path ? path : memory_keep_string(loaded_as);
}

/* Returns the file's slot in the header, or NULL if there is no room for one. */
static uint64_t *find_slot(const struct object *object, bool *is_new)
{
	uint64_t hash = text_hash(text_hash(TEXT_HASH_SEED, object->path, strlen(object->path)),
				  &object->identity, sizeof(object->identity));

	hash = (hash | SEEN_IN_USE) & ~SEEN_NEEDS_NO_PATCH;
	for (uint64_t i = word_hash(hash), probes = 0; probes < SEEN_PROBES; i++, probes++) {
		uint64_t *slot = &run.header->seen_objects[i % TRACE_SEEN_OBJECT_SLOTS];
		uint64_t found = __atomic_load_n(slot, __ATOMIC_RELAXED);

		*is_new = !found && __atomic_compare_exchange_n(slot, &found, hash, false,
								__ATOMIC_RELAXED, __ATOMIC_RELAXED);
		if (*is_new || (found & ~SEEN_NEEDS_NO_PATCH) == hash)
			return slot;
	}
	return NULL;
}

bool identity_claim(struct object *object)
{
	bool is_new;

	object->seen = find_slot(object, &is_new);
	return is_new || !object->seen;
}

uint64_t identity_hash(const struct object *object)
{
	return __atomic_load_n(object->seen, __ATOMIC_RELAXED) & ~SEEN_NEEDS_NO_PATCH;
}

bool identity_needs_no_patch(const struct object *object)
{
	return object->seen &&
	       __atomic_load_n(object->seen, __ATOMIC_RELAXED) & SEEN_NEEDS_NO_PATCH;
}

void identity_set_no_patch(const struct object *object)
{
	if (object->seen)
		__atomic_or_fetch(object->seen, SEEN_NEEDS_NO_PATCH, __ATOMIC_RELAXED);
}
