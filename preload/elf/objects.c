#include "elf/objects.h"
#include "elf/system.h"
#include "shared/text/text.h"
#include <string.h>

static struct object *first_object;
static struct object *last_object;

void objects_append(struct object *object)
{
	/* Pairs with objects_first() and objects_next(). */
	__atomic_store_n(last_object ? &last_object->next : &first_object, object,
			 __ATOMIC_RELEASE);
	last_object = object;
}

struct object *objects_first(void)
{
	return __atomic_load_n(&first_object, __ATOMIC_ACQUIRE);
}

struct object *objects_find_code(uintptr_t address)
{
	/* Not thread-local, since threads without such storage come here too. */
	static struct object *last_found;
	/* Pairs with the store below. */
	struct object *last = __atomic_load_n(&last_found, __ATOMIC_ACQUIRE);

	if (last && last->is_loaded && object_holds_code(last, address))
		return last;
	objects_for_each(object) {
		if (object->is_loaded && object_holds_code(object, address)) {
			__atomic_store_n(&last_found, object, __ATOMIC_RELEASE);
			return object;
		}
	}
	return NULL;
}

struct object *objects_libc(void)
{
	return objects_find_code((uintptr_t)system_functions.iterate_objects);
}

struct object *objects_own(void)
{
	return objects_find_code((uintptr_t)objects_own);
}

bool object_is_glibc(const struct object *object)
{
	static const char *const files[] = {
		"libc.so.",
		"libm.so.",
		"libmvec.so.",
		"libpthread.so.",
		"libdl.so.",
		"librt.so.",
		"libutil.so.",
		"libresolv.so.",
		"libanl.so.",
		"libnss_files.",
		"libnss_dns.",
		"libnss_compat.",
		"libc_malloc_debug.so.",
		NULL,
	};
	const char *slash = strrchr(object->path, '/');

	return slash && text_starts_with_any(slash + 1, files);
}
