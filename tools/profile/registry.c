#include "profile/registry.h"
#include "profile/stack.h"
#include "profile/value.h"
#include "symbols/demangle.h"
#include "symbols/signature.h"
#include <string.h>

/*
 * What this thread lately found in a registry. A job's ranks all name the same things, and would
 * otherwise spend their time queueing for its lock.
 */
struct cache_entry;

struct cache_lookup {
	struct cache_entry *entry;
	void *item; /* NULL if it has to be looked up under the lock */
};

#define CACHE_FIND(registry, table, key, first_other) \
	cache_find(registry, &(registry)->table, key, offsetof(__typeof__(*(key)), first_other))

#define CACHE_ENTRIES 8192

struct cache_entry {
	const struct intern_table *table;
	void *item;
	uint32_t key_bytes;
	uint32_t serial; /* of the registry, since a later one may have the same address */
};

static struct cache_lookup cache_find(const struct registry *registry,
				      const struct intern_table *table, const void *key,
				      size_t key_bytes)
{
	static __thread struct cache_entry entries[CACHE_ENTRIES];
	struct cache_entry *entry = &entries[intern_hash(key, key_bytes) % CACHE_ENTRIES];

	if (!entry->item || entry->table != table || entry->serial != registry->serial ||
	    entry->key_bytes != key_bytes || memcmp(entry->item, key, key_bytes) != 0)
		*entry = (struct cache_entry){ table, NULL, key_bytes, registry->serial };
	return (struct cache_lookup){ entry, entry->item };
}

/* Takes the complete item that a look-up missed, and returns it. No look-up may come between. */
static void *cache_keep(struct cache_lookup lookup, void *item)
{
	return lookup.entry->item = item;
}

void registry_init(struct registry *registry, const struct selection *selection)
{
	static uint32_t made;

	*registry = (struct registry){
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.serial = __atomic_add_fetch(&made, 1, __ATOMIC_RELAXED),
		.selection = selection,
	};
}

void registry_deinit(struct registry *registry)
{
	struct intern_table *tables[] = {
		&registry->strings,	 &registry->objects,	     &registry->functions,
		&registry->definitions,	 &registry->sites,	     &registry->places,
		&registry->paths,	 &registry->findings,	     &registry->pattern_sets,
		&registry->values,	 &registry->stack_addresses, &registry->stacks,
		&registry->stack_frames, &registry->callers,
	};

	INTERN_EACH(struct stack_address, address, &registry->stack_addresses)
		ARRAY_FREE(&address->frames);
	map_deinit(&registry->demangled);

	ARRAY_EACH(object, &registry->objects.items)
		binary_close(((struct object *)*object)->binary);
	INTERN_EACH(struct value, value, &registry->values)
		value_deinit(value);
	ARRAY_EACH(set, &registry->pattern_sets.items) {
		free(((struct pattern_set *)*set)->storage);
		free(((struct pattern_set *)*set)->typed);
	}
	for (size_t i = 0; i < COUNT_OF(tables); i++)
		intern_deinit(tables[i]);
}

static const char *keep(struct registry *registry, const char *string)
{
	return intern_string(&registry->strings, string, SIZE_MAX);
}

const char *registry_string(struct registry *registry, const char *string)
{
	struct cache_lookup cached =
		cache_find(registry, &registry->strings, string, strlen(string));

	if (cached.item)
		return cached.item;

	REGISTRY_LOCK(registry);
	return cache_keep(cached, (void *)keep(registry, string));
}

const struct object *registry_object(struct registry *registry, struct object identity)
{
	REGISTRY_LOCK(registry);
	identity.path = keep(registry, identity.path);

	struct object *object = INTERN(&registry->objects, &identity, name, NULL);

	object->is_executable |= identity.is_executable;
	if (!object->name)
		object->name = basename(object->path);
	return object;
}

/* A function that was selected by its address may have a name on this machine. */
static const char *symbol_of(const struct definition *definition)
{
	bool is_address = !strncmp(definition->symbol, "0x", strlen("0x")) &&
			  definition->flags & DEFINITION_PATCHED;
	struct binary *binary =
		is_address && definition->object ? registry_binary(definition->object) : NULL;
	struct code_symbol code;

	return binary && binary_function_at(binary, definition->address, &code) && code.name
		       ? code.name
		       : definition->symbol;
}

bool definition_is_in(const struct definition *definition, const struct selection *selection)
{
	const struct object *object = definition->object;
	struct binary *binary =
		object && selection && selection->has_sources ? registry_binary(object) : NULL;

	return !(definition->flags & DEFINITION_UNASKED) &&
	       selection_includes_code(selection, symbol_of(definition), definition->function->name,
				       object ? object->path : "", definition->address,
				       binary ? binary_source_of(binary, definition->address)
					      : NULL);
}

static struct function *function_of(struct registry *registry, const struct definition *definition)
{
	bool is_region = definition->flags & DEFINITION_REGION;
	AUTO_FREE char *demangled = is_region ? NULL : demangle(symbol_of(definition));
	struct function identity = {
		.name = is_region ? definition->symbol : keep(registry, demangled),
		.is_region = is_region,
	};
	struct function *function = INTERN(&registry->functions, &identity, number, NULL);

	if (!function->number)
		function->number = registry->functions.items.count;
	return function;
}

struct definition *registry_definition(struct registry *registry, struct definition identity)
{
	identity.symbol = registry_string(registry, identity.symbol);

	struct cache_lookup cached = CACHE_FIND(registry, definitions, &identity, function);

	if (cached.item)
		return cached.item;

	REGISTRY_LOCK(registry);
	struct definition *definition = INTERN(&registry->definitions, &identity, function, NULL);

	if (!definition->function) {
		definition->function = function_of(registry, definition);
		definition->is_selected = definition_is_in(definition, registry->selection);
		definition->function->is_selected |= definition->is_selected;
	}
	return cache_keep(cached, definition);
}

const struct site *registry_site(struct registry *registry, struct site identity)
{
	struct cache_lookup cached = CACHE_FIND(registry, sites, &identity, number);

	if (cached.item)
		return cached.item;

	REGISTRY_LOCK(registry);
	struct site *site = INTERN(&registry->sites, &identity, number, NULL);

	if (!site->number)
		site->number = registry->sites.items.count;
	return cache_keep(cached, site);
}

const struct path *registry_path(struct registry *registry, const struct path *parent,
				 const struct function *function, bool is_recursive)
{
	if (is_recursive && parent && parent->is_recursive)
		parent = parent->parent;

	struct path identity = { .parent = parent,
				 .function = function,
				 .is_recursive = is_recursive };
	struct cache_lookup cached = CACHE_FIND(registry, paths, &identity, number);

	if (cached.item)
		return cached.item;

	REGISTRY_LOCK(registry);
	struct path *path = INTERN(&registry->paths, &identity, number, NULL);

	if (!path->number) {
		path->number = registry->paths.items.count;
		path->depth = parent ? parent->depth + 1 : 1;
	}
	return cache_keep(cached, path);
}

static const struct function *cut_function(struct registry *registry)
{
	struct definition *marker = &registry->cut_marker;

	REGISTRY_LOCK(registry);
	if (!marker->function) {
		marker->symbol = keep(registry, LABEL_CUT);
		marker->flags = DEFINITION_REGION;
		marker->function = function_of(registry, marker);
	}
	return marker->function;
}

const struct path *registry_cut_path(struct registry *registry)
{
	return registry_path(registry, NULL, cut_function(registry), false);
}

void registry_add_finding(struct registry *registry, struct finding finding)
{
	finding.symbol = registry_string(registry, finding.symbol);
	finding.detail = registry_string(registry, finding.detail);

	struct cache_lookup cached =
		cache_find(registry, &registry->findings, &finding, sizeof(finding));

	if (cached.item)
		return;

	REGISTRY_LOCK(registry);
	cache_keep(cached, intern_item(&registry->findings, &finding, sizeof(finding),
				       sizeof(finding), NULL));
}

static bool has_any_details(const struct pattern *pattern, const char *symbol)
{
	(void)pattern;
	(void)symbol;
	return true;
}

bool pattern_set_leaves_out(const struct pattern_set *set, const char *symbol,
			    const struct object *object)
{
	const char *path = object ? object->path : NULL;

	return set->has_details &&
	       (set->list.selects ? !pattern_list_next_match(&set->list, NULL, symbol, path)
				  : pattern_list_excludes(&set->list, symbol, path));
}

const struct pattern_set *registry_pattern_set(struct registry *registry, const char *text,
					       bool is_old)
{
	REGISTRY_LOCK(registry);
	struct pattern_set identity = { .text = keep(registry, text), .is_old = is_old };
	struct pattern_set *set = INTERN(&registry->pattern_sets, &identity, has_details, NULL);

	if (set->storage)
		return set;
	set->storage = memory_zeroed(pattern_list_bytes(set->text), 1);
	pattern_list_init(&set->list, set->text, set->storage);
	set->typed = memory_zeroed(set->list.count, sizeof(*set->typed));
	set->list.ignores_aliases = is_old;
	set->list.has_details_of = is_old ? has_any_details : signature_matches;
	for (size_t i = 0; i < set->list.count; i++) {
		const struct pattern *pattern = set->list.patterns[i].owner;

		set->typed[i] =
			intern_string(&registry->strings, pattern->text, pattern->text_bytes);
		set->has_details |= pattern->has_details && !is_old;
	}
	return set;
}

int registry_event(struct registry *registry, const char *name)
{
	REGISTRY_LOCK(registry);
	size_t index = 0;

	name = keep(registry, name);
	while (index < registry->event_count && registry->events[index] != name)
		index++;
	if (index == REGISTRY_MAX_EVENTS)
		return -1;
	if (index == registry->event_count)
		registry->events[registry->event_count++] = name;
	return (int)index;
}
