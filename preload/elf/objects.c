#include "elf/objects.h"
#include "base/untrusted.h"
#include "elf/system.h"
#include "shared/select/system_path.h"
#include "shared/text/text.h"
#include <string.h>

static struct object *first_object;

static void insert(struct object **link, struct object *object)
{
	__atomic_store_n(&object->next, *link, __ATOMIC_RELEASE);
	/* These pair with objects_first(), objects_next() and objects_find_code(). */
	__atomic_store_n(&object->is_loaded, true, __ATOMIC_RELEASE);
	__atomic_store_n(link, object, __ATOMIC_RELEASE);
}

static struct object **link_to(const struct object *object)
{
	struct object **link = &first_object;

	while (*link != object)
		link = &(*link)->next;
	return link;
}

void objects_append(struct object *object)
{
	insert(link_to(NULL), object);
}

/* Its own link stays, for a reader that has just come to it. */
void objects_remove(struct object *object)
{
	object->is_loaded = false;
	__atomic_store_n(link_to(object), object->next, __ATOMIC_RELEASE);
}

/*
 * That reader may still be there. So it goes before all the objects that the reader may not have
 * seen.
 */
void objects_put_back(struct object *object)
{
	struct object **link = &first_object;

	while (*link && (*link)->is_permanent)
		link = &(*link)->next;
	insert(link, object);
}

struct object *objects_first(void)
{
	return __atomic_load_n(&first_object, __ATOMIC_ACQUIRE);
}

static bool is_loaded_around(const struct object *object, uintptr_t address)
{
	return __atomic_load_n(&object->is_loaded, __ATOMIC_ACQUIRE) &&
	       object_holds_code(object, address);
}

struct object *objects_find_code(uintptr_t address)
{
	/* Not thread-local, since threads without such storage come here too. */
	static struct object *last_found;
	/* Pairs with the store below. */
	struct object *last = __atomic_load_n(&last_found, __ATOMIC_ACQUIRE);

	if (last && is_loaded_around(last, address))
		return last;
	objects_for_each(object) {
		if (is_loaded_around(object, address)) {
			__atomic_store_n(&last_found, object, __ATOMIC_RELEASE);
			return object;
		}
	}
	return NULL;
}

struct object *objects_find_readable_code(uintptr_t address)
{
	struct object *object = objects_find_code(address);

	if (!object || (!object->is_permanent &&
			!untrusted_is_readable((uintptr_t)object->segments, sizeof(Elf64_Phdr))))
		return NULL;
	return object_code_around(object, address).start ? object : NULL;
}

struct object *objects_find_image(uintptr_t address)
{
	objects_for_each(object)
		if (address - object->image_start < object->image_bytes)
			return object;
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
	return path_is_glibc(object->path);
}
