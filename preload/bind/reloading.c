#include "bind/reloading.h"
#include "base/memory.h"
#include "bind/definitions.h"
#include "elf/objects.h"
#include "elf/stack_walk.h"
#include "patch/patches.h"
#include "record/site.h"
#include "shared/text/text.h"
#include <string.h>

/* For each file, the record of it that was last retired. */
static struct word_table retired;

static uint64_t file_key(const struct object *object, const char *loaded_as)
{
	uint64_t hash = text_hash(TEXT_HASH_SEED, loaded_as, strlen(loaded_as));

	return text_hash(hash, &object->identity, sizeof(object->identity)) | 1;
}

bool reloading_is_same_file(const struct object *object, const struct object *now,
			    const char *loaded_as)
{
	return strcmp(object->loaded_as, loaded_as) == 0 &&
	       memcmp(&object->identity, &now->identity, sizeof(now->identity)) == 0 &&
	       object->code_bytes == now->code_bytes && object->segment_count == now->segment_count;
}

/* Without memory for this, the file gets a new record next time. */
static void remember(struct object *object)
{
	uint64_t key = file_key(object, object->loaded_as);

	if (!retired.entries)
		word_table_init(&retired);
	word_table_set(&retired, &memory_scratch, key, (uintptr_t)object);
}

void reloading_retire(struct object *object)
{
	objects_remove(object);
	stack_walk_forget();
	sites_withdraw(object);
	definitions_withdraw(object);
	patches_withdraw(object);
	remember(object);
}

struct object *reloading_revive(const struct object *now, const char *loaded_as)
{
	struct object *object =
		retired.count ? (struct object *)word_table_find(&retired, file_key(now, loaded_as))
			      : NULL;

	if (!object || object->is_loaded || !reloading_is_same_file(object, now, loaded_as))
		return NULL;

	uintptr_t distance = now->load_bias - object->load_bias;

	object_move(object, now);
	sites_restore(object, distance);
	definitions_restore(object, distance);
	patches_restore(object, distance);
	objects_put_back(object);
	return object;
}
