#include "bind/inventory.h"
#include "base/critical.h"
#include "base/memory.h"
#include "elf/objects.h"
#include "elf/stack_walk.h"
#include "elf/system.h"
#include "record/site.h"
#include "run/identity.h"
#include "run/run.h"
#include <string.h>

/* The size of struct dl_find_object, which older headers lack, with room to grow. */
#define FOUND_OBJECT_WORDS 32

static struct {
	unsigned long long adds;
	unsigned long long removals;
} seen;

struct walk {
	struct relocated relocated;
	size_t count;
	size_t relocated_count;
	size_t unchanged_count; /* New objects are last, so none of these has been reloaded. */
	size_t position;
	struct object *hint;
	bool is_first;
	bool has_fresh;
	bool has_pending;
};

static bool holds_address(const struct dl_phdr_info *info, uintptr_t address)
{
	for (const Elf64_Phdr *at = info->dlpi_phdr; at < info->dlpi_phdr + info->dlpi_phnum; at++)
		if (at->p_type == PT_LOAD && address - info->dlpi_addr - at->p_vaddr < at->p_memsz)
			return true;
	return false;
}

static int count_object(struct dl_phdr_info *info, size_t bytes, void *context)
{
	struct walk *walk = context;

	(void)bytes;
	walk->count++;
	if (walk->relocated.all || holds_address(info, walk->relocated.through_address))
		walk->relocated_count = walk->count;
	return 0;
}

static bool is_at(const struct object *object, const struct dl_phdr_info *info)
{
	return object->load_bias == info->dlpi_addr && object->segments == info->dlpi_phdr;
}

/* The two lists are mostly in the same order, so the search starts after the last find. */
static struct object *find_loaded(struct walk *walk, const struct dl_phdr_info *info)
{
	for (int pass = 0; pass < 2; pass++)
		for (struct object *at = pass ? objects_first() : walk->hint; at; at = at->next)
			if (at->is_loaded && is_at(at, info))
				return walk->hint = at;
	return NULL;
}

static bool is_relocated(const struct walk *walk, const struct object *object)
{
	uintptr_t found[FOUND_OBJECT_WORDS];

	/* This look-up learns of an object only once it is relocated. */
	return walk->position <= walk->relocated_count ||
	       (system_functions.find_object &&
		system_functions.find_object((void *)object->code_start, found) == 0);
}

static void set_loaded(struct object *object, bool loaded)
{
	if (object->is_loaded == loaded)
		return;
	object->is_loaded = loaded;
	stack_walk_forget();
	lock_take(LOCK_CATALOG);
	sites_set_dormant(object, !loaded);
	lock_release(LOCK_CATALOG);
}

/* A library that comes back to its old place keeps its stubs, so that reloading costs none. */
static struct object *find_earlier_load(const struct object *now, const struct dl_phdr_info *info)
{
	for (struct object *object = objects_first(); object; object = object->next)
		if (is_at(object, info) && strcmp(object->loaded_as, info->dlpi_name) == 0 &&
		    memcmp(&object->identity, &now->identity, sizeof(now->identity)) == 0)
			return object;
	return NULL;
}

static struct object *append(const struct object *parsed, const char *loaded_as)
{
	struct object *object = memory_keep(sizeof(*object));

	if (!object)
		return NULL;
	*object = *parsed;
	object->is_loaded = true;
	object->loaded_as = object->is_permanent ? loaded_as : memory_keep_string(loaded_as);
	object->path = identity_path(loaded_as, object->is_executable);
	if (!object->loaded_as || !object->path)
		return NULL;
	object->is_new_to_run = identity_claim(object);
	objects_append(object);
	stack_walk_forget();
	return object;
}

static struct object *admit(struct walk *walk, const struct dl_phdr_info *info)
{
	struct object now;

	object_parse(&now, info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum);
	now.is_executable = walk->position == 1;
	now.is_permanent = walk->is_first;
	if (!is_relocated(walk, &now)) {
		walk->has_pending = true;
		return NULL;
	}
	identity_read(&now, info->dlpi_name);

	struct object *object = find_earlier_load(&now, info);

	if (!object && !(object = append(&now, info->dlpi_name))) {
		run_count_loss(LOSS_OBJECTS, 1);
		return NULL;
	}
	set_loaded(object, true);
	object->thread_data = (uintptr_t)info->dlpi_tls_data;
	object->has_listed_pointers = false;
	walk->has_fresh = object->is_fresh = true;
	return object;
}

static int list_object(struct dl_phdr_info *info, size_t bytes, void *context)
{
	struct walk *walk = context;
	struct object *object = find_loaded(walk, info);

	(void)bytes;
	walk->position++;
	if (!object || (!object->is_permanent && walk->position > walk->unchanged_count))
		object = admit(walk, info);
	if (object)
		object->is_listed = true;
	return 0;
}

bool inventory_update(const struct dl_phdr_info *first, struct relocated relocated)
{
	if (objects_first() && first->dlpi_adds == seen.adds && first->dlpi_subs == seen.removals)
		return false;

	struct walk walk = { .relocated = relocated, .is_first = !objects_first() };
	size_t maybe_reloaded =
		first->dlpi_subs == seen.removals ? 0 : first->dlpi_adds - seen.adds;

	system_functions.iterate_objects(count_object, &walk);
	walk.unchanged_count = walk.count > maybe_reloaded ? walk.count - maybe_reloaded : 0;
	system_functions.iterate_objects(list_object, &walk);
	objects_for_each(object) {
		set_loaded(object, object->is_listed);
		object->is_listed = false;
	}
	if (!walk.has_pending) {
		seen.adds = first->dlpi_adds;
		seen.removals = first->dlpi_subs;
	}
	return walk.has_fresh;
}
