#include "profile/stack.h"
#include "symbols/demangle.h"
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

const struct stack *registry_stack(struct registry *registry, const struct stack *outer,
				   struct stack_address identity)
{
	REGISTRY_LOCK(registry);
	if (identity.label)
		identity.label = intern_string(&registry->strings, identity.label, SIZE_MAX);

	struct stack key = { .outer = outer,
			     .at = INTERN(&registry->stack_addresses, &identity, frames, NULL) };
	struct stack *stack = INTERN(&registry->stacks, &key, is_cut, NULL);

	stack->is_cut =
		outer ? outer->is_cut : identity.label && !strcmp(identity.label, LABEL_CUT);
	return stack;
}

/* ---- Frames ---- */

static bool matches(const char *pattern, const char *text)
{
	return text && !fnmatch(pattern, text, FNM_EXTMATCH);
}

static bool is_runtime(const struct stack_frame *frame)
{
	return matches("/usr/@(include|lib|bin/../lib)/*", frame->file) ||
	       matches("@(/rustc|library/@(core|alloc|std)/src)/*", frame->file) ||
	       matches("@(std|__gnu_cxx)::*", frame->function) ||
	       matches("?(__rustc::)__@(rdl|rust)_*", frame->function) ||
	       matches("operator new*", frame->function) ||
	       (frame->object && matches("@(libc|libstdc++|libc++|libc++abi|libgcc_s|ld-*).so*",
					 frame->object->name));
}

static void add_frame(struct registry *registry, struct stack_address *at,
		      struct stack_frame identity)
{
	bool is_new;
	struct stack_frame *frame = INTERN(&registry->stack_frames, &identity, is_runtime, &is_new);

	if (is_new)
		frame->is_runtime = is_runtime(frame);
	ARRAY_ADD(&at->frames, frame);
}

/* All the calls from one nameless function should still come together. */
static char *nameless_function(const struct stack_address *at, const struct binary *binary)
{
	struct code_symbol function;
	bool is_known = binary && binary_function_at(binary, at->address - 1, &function);

	return place_location(at->object, is_known ? function.start : at->address, NULL);
}

/* glibc's debug information knows many functions by an internal alias. */
#define GLIBC_ALIAS_PREFIX "__GI_"

/* The same few functions are inlined all over a program, and demangling is slow. */
static const char *demangled(struct registry *registry, const char *symbol)
{
	const char *name = map_get_pointer(&registry->demangled, (uintptr_t)symbol);

	if (name)
		return name;

	bool is_alias = !strncmp(symbol, GLIBC_ALIAS_PREFIX, strlen(GLIBC_ALIAS_PREFIX));

	name = place_keep(registry, demangle(symbol + (is_alias ? strlen(GLIBC_ALIAS_PREFIX) : 0)));
	map_set_pointer(&registry->demangled, (uintptr_t)symbol, name);
	return name;
}

static void find_frames(struct registry *registry, struct stack_address *at)
{
	if (!at->object) {
		add_frame(registry, at, (struct stack_frame){ .function = at->label });
		return;
	}

	struct binary *binary = registry_binary(at->object);
	AUTO_ARRAY source_frame_array found = { 0 };

	/* The return address may already belong to the next line or function. */
	if (binary)
		binary_locate(binary, at->address - 1, &found);
	else
		ARRAY_ADD(&found, (struct source_frame){ 0 });
	ARRAY_EACH(each, &found) {
		struct stack_frame frame = {
			.function = each->function
					    ? demangled(registry, each->function)
					    : place_keep(registry, nameless_function(at, binary)),
			.location =
				place_keep(registry, place_location(at->object, at->address, each)),
			.file = each->file ? intern_string(&registry->strings, each->file, SIZE_MAX)
					   : NULL,
			.object = at->object,
			.line = each->line,
			.is_inlined = each + 1 < found.items + found.count,
		};

		add_frame(registry, at, frame);
	}
}

char *stack_frame_text(const struct stack_frame *frame)
{
	return frame->location ? memory_format("%s (%s)", frame->function, frame->location)
			       : memory_copy_string(frame->function);
}

/* ---- Callers ---- */

/* People are spared the inner workings of the runtime's templates, and what starts main(). */
static const struct caller *caller_inside(struct registry *registry, const struct caller *outer,
					  const struct stack_frame *frame)
{
	struct caller key = { .outer = outer, .frame = frame };
	bool is_new;
	struct caller *caller = INTERN(&registry->callers, &key, item, &is_new);
	const bool is_from_runtime = outer && outer->frame->is_runtime;

	if (is_new)
		caller->item = (struct list_item){
			.next = outer ? &outer->item : NULL,
			.text = frame->function,
			.detail = frame->location,
			.is_minor = frame->is_inlined && frame->is_runtime && is_from_runtime,
			.ends_major = is_from_runtime && !strcmp(frame->function, "main"),
		};
	return caller;
}

/* Without recursion, since a damaged trace's stacks may be millions deep. */
const struct caller *stack_callers(struct registry *registry, const struct stack *stack)
{
	AUTO_ARRAY ARRAY(struct stack *) pending = { 0 };

	REGISTRY_LOCK(registry);
	for (; stack && !stack->callers; stack = stack->outer)
		ARRAY_ADD(&pending, (struct stack *)stack);

	const struct caller *callers = stack ? stack->callers : NULL;

	while (pending.count) {
		struct stack *next = pending.items[--pending.count];

		if (!next->at->frames.count)
			find_frames(registry, next->at);
		for (size_t i = next->at->frames.count; i--;)
			callers = caller_inside(registry, callers, next->at->frames.items[i]);
		next->callers = callers;
	}
	return callers;
}

const struct caller *callers_shortened(struct registry *registry, const struct caller *callers,
				       size_t depth)
{
	AUTO_ARRAY ARRAY(const struct stack_frame *) frames = { 0 };
	const struct caller *shorter = NULL;

	for (size_t counted = 0; callers && counted < depth; callers = callers->outer) {
		if (callers->item.is_minor)
			continue;
		ARRAY_ADD(&frames, callers->frame);
		counted += counted || !callers->frame->is_runtime;
	}

	REGISTRY_LOCK(registry);
	while (frames.count)
		shorter = caller_inside(registry, shorter, frames.items[--frames.count]);
	return shorter;
}
