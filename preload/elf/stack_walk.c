#include "elf/stack_walk.h"
#include "arch/arch.h"
#include "base/memory.h"
#include "base/untrusted.h"
#include "elf/objects.h"
#include "elf/unwind_table.h"

#define CACHED_PLACES (1 << 14)

/* A larger frame is taken for a wrong rule. */
#define MAX_FRAME_BYTES (1 << 20)

/*
 * Threads and signal handlers write entries without a lock. `check` depends on all the rest, so a
 * torn entry matches nothing.
 */
static struct cached_place {
	uint64_t check;
	struct call_place place;
} * cache;

static uint64_t epoch;

void stack_walk_prepare(void)
{
	if (!cache)
		__atomic_store_n(&cache, memory_map_resident(CACHED_PLACES * sizeof(*cache)),
				 __ATOMIC_RELEASE);
}

void stack_walk_forget(void)
{
	__atomic_add_fetch(&epoch, 1, __ATOMIC_RELAXED);
}

static void read_rule(struct call_place *place, const struct object *object, uintptr_t address)
{
	struct unwind_table table = unwind_table_of(object);
	struct frame_rules rules;
	uintptr_t function = unwind_table_find(&table, address, &rules);

	if (!function)
		return;
	frame_rules_advance(&rules, address - function);

	struct frame_address frame = rules.address;
	int words = frame.frame_pointer_offset / WORD_BYTES;

	if (rules.has_no_caller || (uint64_t)frame.offset > MAX_FRAME_BYTES ||
	    (frame.base != ARCH_DWARF_STACK_POINTER && frame.base != ARCH_DWARF_FRAME_POINTER) ||
	    frame.return_address_offset >= 0 ||
	    frame.return_address_offset == FRAME_UNKNOWN_OFFSET || words > 0 || words < INT8_MIN)
		return;
	place->function = function;
	place->frame_bytes = (int32_t)frame.offset;
	place->return_address_offset = frame.return_address_offset;
	place->frame_pointer_words = (int8_t)words;
	place->is_from_frame_pointer = frame.base == ARCH_DWARF_FRAME_POINTER;
}

static uintptr_t called_in(const struct object *object, uintptr_t return_address)
{
	struct arch_branch call = arch_call_before(
		return_address, object_code_around(object, return_address - 1).start);
	uintptr_t slot = object_slot_behind(object, call);

	/*
	 * A patched function may begin like a PLT entry, but its jump goes through no slot of the
	 * object's.
	 */
	return slot ? *(const uintptr_t *)slot : call.target;
}

uintptr_t stack_walk_called(uintptr_t return_address)
{
	const struct object *object = objects_find_readable_code(return_address - 1);

	return object ? called_in(object, return_address) : 0;
}

static struct call_place describe(uintptr_t return_address)
{
	const struct object *object = objects_find_readable_code(return_address - 1);
	struct call_place place = { 0 };

	if (object) {
		place.called = called_in(object, return_address);
		read_rule(&place, object, return_address - 1);
	}
	return place;
}

static uint64_t check_of(uint64_t key, const struct call_place *place)
{
	return key + 3 * place->function + 5 * place->called + place->rule;
}

struct call_place stack_walk_place(uintptr_t return_address)
{
	struct cached_place *entries = __atomic_load_n(&cache, __ATOMIC_ACQUIRE);

	if (!entries)
		return describe(return_address);

	struct cached_place *entry = &entries[word_hash(return_address) % CACHED_PLACES];
	struct cached_place copy = *entry;
	/* Every bit of the epoch counts, since a program may load objects millions of times. */
	uint64_t key =
		return_address + __atomic_load_n(&epoch, __ATOMIC_RELAXED) * WORD_HASH_MULTIPLIER;

	/* The compiler must check the very words that it returns. */
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	if (copy.check != check_of(key, &copy.place)) {
		copy.place = describe(return_address);
		*entry = (struct cached_place){ check_of(key, &copy.place), copy.place };
	}
	return copy.place;
}

/* A stack has no holes, so the range only grows from the stack pointer, or starts again there. */
static bool covers(struct readable_stack *readable, uintptr_t start, uintptr_t end)
{
	if (start >= readable->start && end <= readable->end)
		return true;
	if (!untrusted_is_readable(start, end - start))
		return false;
	if (end < readable->start || start > readable->end)
		*readable = (struct readable_stack){ start, end };
	readable->start = start < readable->start ? page_floor(start) : readable->start;
	readable->end = end >= readable->end ? page_ceiling(end) : readable->end;
	return true;
}

bool stack_walk_step(struct stack_cursor *cursor, const struct call_place *place,
		     struct readable_stack *readable)
{
	uintptr_t bottom = cursor->stack_pointer;
	uintptr_t top = (place->is_from_frame_pointer ? cursor->frame_pointer : bottom) +
			place->frame_bytes;
	uintptr_t return_address = top + place->return_address_offset;
	uintptr_t frame_pointer = top + place->frame_pointer_words * WORD_BYTES;

	if (!place->function || top - bottom > MAX_FRAME_BYTES || return_address < bottom ||
	    frame_pointer < bottom || top % WORD_BYTES || !covers(readable, bottom, top))
		return false;
	cursor->stack_pointer = top;
	cursor->return_address = arch_plain_address(*(const uintptr_t *)return_address);
	if (place->frame_pointer_words)
		cursor->frame_pointer = *(const uintptr_t *)frame_pointer;
	return true;
}
