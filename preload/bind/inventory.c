#include "bind/inventory.h"
#include "base/memory.h"
#include "bind/reloading.h"
#include "elf/objects.h"
#include "elf/stack_walk.h"
#include "elf/system.h"
#include "patch/patches.h"
#include "run/identity.h"
#include "run/run.h"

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
	size_t permanent_count; /* in the first walk, those known to have come with the program */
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
	/* In a running process, only the loader's own place shows what was not opened later. */
	if (walk->is_first && (!run.is_attached || info->dlpi_addr == system_loader_bias()))
		walk->permanent_count = walk->count;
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
			if (is_at(at, info))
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

static struct object *append(const struct object *parsed, const char *loaded_as)
{
	struct object *object = memory_keep(sizeof(*object));

	if (!object)
		return NULL;
	*object = *parsed;
	object->loaded_as = object->is_permanent ? loaded_as : memory_keep_string(loaded_as);
	object->path = identity_path(loaded_as, object->is_executable);
	if (!object->loaded_as || !object->path)
		return NULL;
	object->is_new_to_run = identity_claim(object);
	objects_append(object);
	return object;
}

static void parse(struct object *now, const struct walk *walk, const struct dl_phdr_info *info)
{
	object_parse(now, info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum);
	now->is_executable = walk->position == 1;
	now->is_permanent = walk->position <= walk->permanent_count;
	identity_read(now, info->dlpi_name);
}

static bool may_be_reloaded(const struct walk *walk, const struct object *object)
{
	return !object->is_permanent && walk->position > walk->unchanged_count;
}

/* A file without a build id is known by its time stamp, which can change while it is loaded. */
static bool still_describes(const struct object *object, const struct walk *walk,
			    const struct dl_phdr_info *info)
{
	struct object now;

	parse(&now, walk, info);
	return reloading_is_same_file(object, &now, info->dlpi_name) ||
	       patches_are_in(object, &now);
}

static int mark_listed(struct dl_phdr_info *info, size_t bytes, void *context)
{
	struct walk *walk = context;
	struct object *object = find_loaded(walk, info);

	(void)bytes;
	walk->position++;
	if (object)
		object->is_listed =
			!may_be_reloaded(walk, object) || still_describes(object, walk, info);
	return 0;
}

static int admit(struct dl_phdr_info *info, size_t bytes, void *context)
{
	struct walk *walk = context;
	struct object *object = find_loaded(walk, info);
	struct object now;

	(void)bytes;
	walk->position++;
	if (object && !may_be_reloaded(walk, object))
		return 0;
	if (!object)
		parse(&now, walk, info);
	if (!is_relocated(walk, object ?: &now)) {
		walk->has_pending = true;
		return 0;
	}
	if (!object && !(object = reloading_revive(&now, info->dlpi_name)) &&
	    !(object = append(&now, info->dlpi_name))) {
		run_count_loss(LOSS_OBJECTS, 1);
		return 0;
	}
	stack_walk_forget();
	object->thread_data = (uintptr_t)info->dlpi_tls_data;
	object->has_listed_pointers = false;
	walk->has_fresh = object->is_fresh = true;
	return 0;
}

static void walk_objects(struct walk *walk, int (*visit)(struct dl_phdr_info *, size_t, void *))
{
	walk->position = 0;
	walk->hint = NULL;
	system_functions.iterate_objects(visit, walk);
}

bool inventory_update(const struct dl_phdr_info *first, struct relocated relocated)
{
	if (objects_first() && first->dlpi_adds == seen.adds && first->dlpi_subs == seen.removals)
		return false;

	struct walk walk = { .relocated = relocated, .is_first = !objects_first() };
	size_t maybe_reloaded =
		first->dlpi_subs == seen.removals ? 0 : first->dlpi_adds - seen.adds;

	walk_objects(&walk, count_object);
	walk.unchanged_count = walk.count > maybe_reloaded ? walk.count - maybe_reloaded : 0;
	/* Those that have gone come first, since a new one may have their file or their place. */
	walk_objects(&walk, mark_listed);
	objects_for_each(object) {
		if (!object->is_listed)
			reloading_retire(object);
		object->is_listed = false;
	}
	walk_objects(&walk, admit);
	if (!walk.has_pending) {
		seen.adds = first->dlpi_adds;
		seen.removals = first->dlpi_subs;
	}
	return walk.has_fresh;
}
