#include "profile/registry.h"
#include "profile/registry_cache.h"
#include "symbols/demangle.h"
#include <string.h>

void directory_init(struct directory *directory, const struct selection *selection)
{
	static uint32_t made;

	*directory = (struct directory){
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.serial = __atomic_add_fetch(&made, 1, __ATOMIC_RELAXED),
		.selection = selection,
	};
}

void directory_deinit(struct directory *directory)
{
	struct intern_table *tables[] = {
		&directory->strings,	 &directory->objects, &directory->functions,
		&directory->definitions, &directory->sites,   &directory->places,
		&directory->paths,	 &directory->notes,   &directory->pattern_sets,
	};

	ARRAY_EACH(object, &directory->objects.items)
		binary_close(((struct object *)*object)->binary);
	ARRAY_EACH(set, &directory->pattern_sets.items) {
		free(((struct pattern_set *)*set)->storage);
		free(((struct pattern_set *)*set)->typed);
	}
	for (size_t i = 0; i < COUNT_OF(tables); i++)
		intern_deinit(tables[i]);
}

static const char *keep(struct directory *directory, const char *string)
{
	return intern_string(&directory->strings, string, SIZE_MAX);
}

const char *directory_string(struct directory *directory, const char *string)
{
	struct cache_lookup cached =
		cache_find(directory, &directory->strings, string, strlen(string));

	if (cached.item)
		return cached.item;

	DIRECTORY_LOCK(directory);
	return cache_keep(cached, (void *)keep(directory, string));
}

const struct object *directory_object(struct directory *directory, struct object identity)
{
	DIRECTORY_LOCK(directory);
	identity.path = keep(directory, identity.path);

	struct object *object = INTERN(&directory->objects, &identity, name, NULL);

	if (!object->name)
		object->name = basename(object->path);
	return object;
}

static struct function *function_of(struct directory *directory,
				    const struct definition *definition)
{
	bool is_region = definition->flags & DEFINITION_REGION;
	AUTO_FREE char *demangled = is_region ? NULL : demangle(definition->symbol);
	struct function identity = {
		.name = is_region ? definition->symbol : keep(directory, demangled),
		.is_region = is_region,
	};
	struct function *function = INTERN(&directory->functions, &identity, number, NULL);

	if (!function->number)
		function->number = directory->functions.items.count;
	return function;
}

struct definition *directory_definition(struct directory *directory, struct definition identity)
{
	identity.symbol = directory_string(directory, identity.symbol);

	struct cache_lookup cached = CACHE_FIND(directory, definitions, &identity, function);

	if (cached.item)
		return cached.item;

	DIRECTORY_LOCK(directory);
	struct definition *definition = INTERN(&directory->definitions, &identity, function, NULL);

	if (!definition->function) {
		definition->function = function_of(directory, definition);
		definition->is_selected = selection_includes(
			directory->selection, definition->symbol, definition->function->name,
			definition->object ? definition->object->path : "");
	}
	return cache_keep(cached, definition);
}

const struct site *directory_site(struct directory *directory, struct site identity)
{
	struct cache_lookup cached = CACHE_FIND(directory, sites, &identity, number);

	if (cached.item)
		return cached.item;

	DIRECTORY_LOCK(directory);
	struct site *site = INTERN(&directory->sites, &identity, number, NULL);

	if (!site->number)
		site->number = directory->sites.items.count;
	return cache_keep(cached, site);
}

const struct path *directory_path(struct directory *directory, const struct path *parent,
				  const struct function *function, bool is_recursive)
{
	if (is_recursive && parent && parent->is_recursive)
		parent = parent->parent;

	struct path identity = { .parent = parent,
				 .function = function,
				 .is_recursive = is_recursive };
	struct cache_lookup cached = CACHE_FIND(directory, paths, &identity, number);

	if (cached.item)
		return cached.item;

	DIRECTORY_LOCK(directory);
	struct path *path = INTERN(&directory->paths, &identity, number, NULL);

	if (!path->number) {
		path->number = directory->paths.items.count;
		path->depth = parent ? parent->depth + 1 : 1;
	}
	return cache_keep(cached, path);
}

void directory_add_note(struct directory *directory, struct symbol_note note)
{
	note.symbol = directory_string(directory, note.symbol);
	note.detail = directory_string(directory, note.detail);

	struct cache_lookup cached = cache_find(directory, &directory->notes, &note, sizeof(note));

	if (cached.item)
		return;

	DIRECTORY_LOCK(directory);
	cache_keep(cached, intern_item(&directory->notes, &note, sizeof(note), sizeof(note), NULL));
}

const struct pattern_set *directory_pattern_set(struct directory *directory, const char *text)
{
	DIRECTORY_LOCK(directory);
	struct pattern_set identity = { .text = keep(directory, text) };
	struct pattern_set *set = INTERN(&directory->pattern_sets, &identity, list, NULL);

	if (set->storage)
		return set;
	set->storage = memory_zeroed(pattern_list_bytes(set->text), 1);
	pattern_list_init(&set->list, set->text, set->storage);
	set->typed = memory_zeroed(set->list.count, sizeof(*set->typed));
	for (size_t i = 0; i < set->list.count; i++)
		set->typed[i] = intern_string(&directory->strings, set->list.patterns[i].text,
					      set->list.patterns[i].text_bytes);
	return set;
}

int directory_event(struct directory *directory, const char *name)
{
	DIRECTORY_LOCK(directory);
	size_t index = 0;

	name = keep(directory, name);
	while (index < directory->event_count && directory->events[index] != name)
		index++;
	if (index == DIRECTORY_MAX_EVENTS)
		return -1;
	if (index == directory->event_count)
		directory->events[directory->event_count++] = name;
	return (int)index;
}
