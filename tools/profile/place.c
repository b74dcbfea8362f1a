/* Says where a site is, as precisely as the files on this machine allow. */
#include "base/words.h"
#include "profile/registry.h"
#include "symbols/demangle.h"
#include <inttypes.h>
#include <string.h>

struct binary *registry_binary(const struct object *shared_object)
{
	struct object *object = (struct object *)shared_object;

	if (!object->was_opened)
		object->binary = binary_open(object->path, &object->identity, &object->state);
	object->was_opened = true;
	return object->binary;
}

const char *place_keep(struct registry *registry, char *string)
{
	const char *kept = string ? intern_string(&registry->strings, string, SIZE_MAX) : NULL;

	free(string);
	return kept;
}

static char *describe_outer_frames(const source_frame_array *frames)
{
	char *text = NULL;

	for (size_t i = 1; i < frames->count; i++) {
		const struct source_frame *frame = &frames->items[i];
		AUTO_FREE char *name = demangle(frame->function ? frame->function : "?");

		words_append(&text, "%s%s", text ? " < " : "", name);
		if (frame->file)
			words_append(&text, " (%s:%u)", basename(frame->file), frame->line);
	}
	return text;
}

char *place_location(const struct object *object, uint64_t address,
		     const struct source_frame *frame)
{
	if (frame && frame->file)
		return memory_format("%s:%u", basename(frame->file), frame->line);
	if (!object)
		return memory_format("%#" PRIx64, address);
	return memory_format("%s+%#" PRIx64, object->name, address);
}

static struct place place_of_call(struct registry *registry, const struct site *site)
{
	struct binary *binary = site->object ? registry_binary(site->object) : NULL;
	AUTO_ARRAY source_frame_array frames = { 0 };
	struct source_frame frame = { 0 };

	if (binary) {
		/* The return address may already belong to the next line or function. */
		binary_locate(binary, site->address - 1, &frames);
		frame = frames.items[0];
	}
	return (struct place){
		.location =
			place_keep(registry, place_location(site->object, site->address, &frame)),
		.caller = place_keep(registry, frame.function ? demangle(frame.function) : NULL),
		.file = place_keep(registry, frame.file ? memory_copy_string(frame.file) : NULL),
		.inlined_into = place_keep(registry, describe_outer_frames(&frames)),
		.line = frame.line,
	};
}

/* A jump leaves no address behind, so only the function that made it is known. */
static struct place place_of_jump(struct registry *registry, const struct site *site)
{
	return (struct place){
		.location = place_keep(registry, memory_copy_string("(tail call)")),
		.caller = site->jumped_from->function->name,
	};
}

const struct place *registry_place(struct registry *registry, const struct site *site)
{
	const struct place *known = __atomic_load_n(&site->place, __ATOMIC_ACQUIRE);

	if (known)
		return known;

	REGISTRY_LOCK(registry);
	struct place found =
		site->jumped_from ? place_of_jump(registry, site) : place_of_call(registry, site);
	bool is_new;
	struct place *place = INTERN(&registry->places, &found, line, &is_new);

	if (is_new)
		place->line = found.line;
	__atomic_store_n(&((struct site *)site)->place, place, __ATOMIC_RELEASE);
	return place;
}
