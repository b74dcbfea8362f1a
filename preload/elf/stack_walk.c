#include "elf/stack_walk.h"
#include "arch/moved_code.h"
#include "base/critical.h"
#include "base/memory.h"
#include "base/untrusted.h"
#include "elf/objects.h"
#include "elf/system.h"
#include "elf/unwind_expression.h"
#include "elf/unwind_table.h"

/* ---- What may be read ---- */

/* A stack pointer this far below the known part of the thread's stack is on another. */
#define MAX_EXTENSION_BYTES (16 << 20)

void stack_bounds_extend(struct stack_bounds *bounds, uintptr_t stack_pointer)
{
	const uintptr_t first = page_floor(stack_pointer);

	if (stack_pointer <= bounds->hole || bounds->own_start - first > MAX_EXTENSION_BYTES)
		return;
	/* Upwards, since reading below a stack would make it grow. */
	for (uintptr_t page = first + page_bytes; page < bounds->own_start; page += page_bytes) {
		if (!untrusted_is_readable(page, 1)) {
			bounds->hole = page;
			return;
		}
	}
	bounds->own_start = first;
}

bool stack_bounds_allow(struct stack_bounds *bounds, uintptr_t address, size_t bytes)
{
	const uintptr_t last = address + bytes - 1;
	const uintptr_t page = page_floor(address);

	if ((stack_bounds_hold(bounds, address) && stack_bounds_hold(bounds, last)) ||
	    (page && page == bounds->last_page && page == page_floor(last)))
		return true;
	if (last < address || !untrusted_is_surely_readable(address, bytes))
		return false;
	bounds->last_page = page;
	return true;
}

static inline bool read_word(struct stack_bounds *bounds, uintptr_t address, uintptr_t *word)
{
	if (!address || address % WORD_BYTES ||
	    (!stack_bounds_hold(bounds, address) &&
	     !stack_bounds_allow(bounds, address, WORD_BYTES)))
		return false;
	*word = *(const uintptr_t *)address;
	return true;
}

/* ---- Describing a place ---- */

/* A frame pointer leads to the caller's, and the return address lies above that. */
static void trust_frame_pointer(struct call_place *place)
{
	place->kind = PLACE_UNDESCRIBED;
	place->frame_bytes = 2 * WORD_BYTES;
	place->return_address_offset = -WORD_BYTES;
	place->frame_pointer_words = -2;
}

static enum place_kind take_rules(struct call_place *place, const struct frame_rules *rules)
{
	const struct frame_address *frame = &rules->address;
	int words = frame->frame_pointer_offset / WORD_BYTES;

	if (rules->has_no_caller)
		return PLACE_OUTERMOST;
	if (frame->expression || frame->return_address_expression ||
	    frame->frame_pointer_expression || frame->stack_pointer_expression ||
	    frame->return_address_offset >= 0 ||
	    frame->return_address_offset == FRAME_UNKNOWN_OFFSET || words > 0 || words < INT8_MIN)
		return PLACE_COMPUTED;
	if ((uint64_t)frame->offset > INT32_MAX ||
	    (frame->base != ARCH_DWARF_STACK_POINTER && frame->base != ARCH_DWARF_FRAME_POINTER))
		return PLACE_DEAD_END;
	place->frame_bytes = (int32_t)frame->offset;
	place->return_address_offset = frame->return_address_offset;
	place->frame_pointer_words = (int8_t)words;
	return frame->base == ARCH_DWARF_FRAME_POINTER ? PLACE_FROM_FRAME_POINTER
						       : PLACE_FROM_STACK_POINTER;
}

/* Returns where the function starts, or 0. */
static uintptr_t find_rules(const struct object *object, uintptr_t address,
			    struct frame_rules *rules)
{
	struct unwind_table table = unwind_table_of(object);
	uintptr_t function = unwind_table_find(&table, address, rules);

	if (function)
		frame_rules_advance(rules, address - function);
	return function;
}

static void read_rule(struct call_place *place, uintptr_t return_address)
{
	struct frame_rules rules;

	place->function = find_rules(place->object, return_address - 1, &rules);
	if (place->function)
		place->kind = take_rules(place, &rules);
	/*
	 * Of the loader, only the entry point has no rules. And no call returns to a function's
	 * first byte, but makecontext() plants such an address.
	 */
	else if (place->object->load_bias == system_loader_bias() ||
		 find_rules(place->object, return_address, &rules) == return_address)
		place->kind = PLACE_OUTERMOST;
	else
		trust_frame_pointer(place);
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

static bool lies_in_data(uintptr_t address)
{
	objects_for_each(object)
		if (object->is_permanent && object_segment_around(object, address, 1))
			return true;
	return false;
}

struct description {
	uintptr_t return_address;
	struct call_place place;
};

static void describe(void *context)
{
	const uintptr_t address = ((struct description *)context)->return_address;
	struct call_place *place = &((struct description *)context)->place;

	*place = (struct call_place){ .object = objects_find_readable_code(address - 1) };
	if (!place->object && (!untrusted_is_surely_readable(address, ARCH_SIGNAL_RETURN_BYTES) ||
			       lies_in_data(address))) {
		place->kind = PLACE_NO_CODE;
		return;
	}
	if (arch_is_signal_return(address,
				  place->object ? object_code_around(place->object, address - 1).end
						: address + ARCH_SIGNAL_RETURN_BYTES)) {
		place->kind = PLACE_SIGNAL;
	} else if (place->object) {
		place->called = called_in(place->object, address);
		read_rule(place, address);
	} else {
		trust_frame_pointer(place);
	}
}

/* ---- The cache of places. It begins small, since most processes walk only a few times. ---- */

#define FIRST_PLACES (1 << 6)
#define PREPARED_PLACES (1 << 14)
#define MOST_PLACES (1 << 18)
#define CACHE_GROWTH 4

/*
 * Threads and signal handlers write entries without a lock. `check` depends on all the rest, so a
 * torn entry matches nothing.
 */
struct cached_place {
	uint64_t check;
	struct call_place place;
};

/* None is ever unmapped, since another thread may still be reading it. */
static struct place_cache {
	uint64_t mask;
	struct cached_place *entries;
	uint64_t misses; /* Threads race on it. */
} * cache;

uint64_t stack_walk_epoch;

static void grow_cache(uint64_t places)
{
	struct place_cache *old = __atomic_load_n(&cache, __ATOMIC_ACQUIRE);
	size_t bytes = sizeof(*old) + places * sizeof(*old->entries);

	if (old && old->mask + 1 >= places)
		return;

	struct place_cache *larger =
		places <= PREPARED_PLACES ? memory_map_resident(bytes) : memory_map(bytes);

	if (!larger)
		return;
	*larger = (struct place_cache){ places - 1, (struct cached_place *)(larger + 1), 0 };
	if (!__atomic_compare_exchange_n(&cache, &old, larger, false, __ATOMIC_RELEASE,
					 __ATOMIC_RELAXED))
		memory_unmap(larger, bytes);
}

void stack_walk_prepare(void)
{
	grow_cache(PREPARED_PLACES);
}

void stack_walk_forget(void)
{
	struct place_cache *places = __atomic_load_n(&cache, __ATOMIC_ACQUIRE);

	/* The misses that follow are no sign that the cache is too small. */
	if (places)
		places->misses = 0;
	__atomic_add_fetch(&stack_walk_epoch, 1, __ATOMIC_RELAXED);
}

static uint64_t check_of(uint64_t key, const struct call_place *place)
{
	return key + 3 * place->function + 5 * place->called + 7 * (uintptr_t)place->object +
	       place->rule;
}

static struct cached_place *entry_for(const struct place_cache *places, uintptr_t return_address)
{
	return &places->entries[word_hash(return_address) & places->mask];
}

/* Every bit of the epoch counts, since a program may load objects millions of times. */
static uint64_t key_of(uintptr_t return_address)
{
	return return_address +
	       (__atomic_load_n(&stack_walk_epoch, __ATOMIC_RELAXED) + 1) * WORD_HASH_MULTIPLIER;
}

static void describe_and_keep(void *context)
{
	const struct description *description = context;
	const uint64_t key = key_of(description->return_address);
	struct place_cache *places = __atomic_load_n(&cache, __ATOMIC_ACQUIRE);

	describe(context);
	if (!places)
		grow_cache(FIRST_PLACES);
	else if (++places->misses > places->mask && places->mask + 1 < MOST_PLACES)
		grow_cache(CACHE_GROWTH * (places->mask + 1));
	if ((places = __atomic_load_n(&cache, __ATOMIC_ACQUIRE)))
		*entry_for(places, description->return_address) =
			(struct cached_place){ check_of(key, &description->place),
					       description->place };
}

/* Reading a table takes more stack than the program may have left. */
static __attribute__((noinline)) struct call_place describe_on_own_stack(uintptr_t return_address)
{
	struct description description = { .return_address = return_address };

	critical_run(describe_and_keep, &description);
	return description.place;
}

struct call_place stack_walk_place(uintptr_t return_address)
{
	const struct place_cache *places = __atomic_load_n(&cache, __ATOMIC_ACQUIRE);

	if (!places)
		return describe_on_own_stack(return_address);

	struct cached_place copy = *entry_for(places, return_address);

	/* The compiler must check the very words that it returns. */
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	return copy.check == check_of(key_of(return_address), &copy.place)
		       ? copy.place
		       : describe_on_own_stack(return_address);
}

/* ---- One step ---- */

/* A frame pointer that no table vouches for is taken for junk if it leads further than this. */
#define MAX_UNDESCRIBED_BYTES (1 << 20)

struct step {
	struct stack_cursor *cursor;
	const struct call_place *place;
	struct stack_bounds *bounds;
	struct stack_reads *reads;
	bool has_moved;
};

/* `top` is the caller's stack pointer, and `reads` says where its other registers are saved. */
static inline bool move_up(struct stack_cursor *cursor, uintptr_t top, struct stack_bounds *bounds,
			   const struct stack_reads *reads)
{
	struct stack_cursor caller = { .stack_pointer = top,
				       .frame_pointer = cursor->frame_pointer };

	/* Only a function that was interrupted can be without a frame. */
	if (top < cursor->stack_pointer + !cursor->signal_context ||
	    !read_word(bounds, reads->return_address, &caller.return_address) ||
	    (reads->frame_pointer &&
	     !read_word(bounds, reads->frame_pointer, &caller.frame_pointer)))
		return false;
	caller.return_address = arch_plain_address(caller.return_address);
	*cursor = caller;
	return true;
}

static bool find_frame_address(const struct frame_address *rule, struct expression_input *input)
{
	const struct stack_cursor *cursor = input->cursor;

	if (rule->expression)
		return unwind_expression_run(rule->expression, input, &input->frame_address);
	input->frame_address =
		rule->offset + (rule->base == ARCH_DWARF_FRAME_POINTER ? cursor->frame_pointer
								       : cursor->stack_pointer);
	return rule->base == ARCH_DWARF_FRAME_POINTER || rule->base == ARCH_DWARF_STACK_POINTER;
}

/* Gives 0 for a register that is not saved. */
static bool find_saved(const uint8_t *expression, int16_t offset, struct expression_input *input,
		       uintptr_t *address)
{
	if (expression)
		return unwind_expression_run(expression, input, address);
	*address = offset ? input->frame_address + offset : 0;
	return offset != FRAME_UNKNOWN_OFFSET;
}

static void step_by_expressions(void *context)
{
	struct step *step = context;
	struct stack_cursor *cursor = step->cursor;
	struct stack_reads *reads = step->reads;
	struct expression_input input = { .cursor = cursor, .bounds = step->bounds };
	const struct object *object = objects_find_readable_code(cursor->return_address - 1);
	struct frame_rules rules;
	const struct frame_address *rule = &rules.address;

	if (!object || !find_rules(object, cursor->return_address - 1, &rules))
		return;
	input.return_column = rules.return_column;
	if (!find_frame_address(rule, &input) ||
	    !find_saved(rule->return_address_expression, rule->return_address_offset, &input,
			&reads->return_address) ||
	    !find_saved(rule->frame_pointer_expression, rule->frame_pointer_offset, &input,
			&reads->frame_pointer))
		return;

	uintptr_t top = input.frame_address;

	if (rule->stack_pointer_expression &&
	    !unwind_expression_run(rule->stack_pointer_expression, &input, &top))
		return;
	if (!reads->return_address && cursor->signal_context)
		reads->return_address = arch_signal_slots(cursor->signal_context).link;
	reads->frame_address = input.last_read;
	reads->has_others = input.read_count > 1 || input.last_read % WORD_BYTES;
	step->has_moved = move_up(cursor, top, step->bounds, reads);
}

/* A function that was interrupted among its moved instructions is unwound from where they were. */
static void undo_move(struct stack_cursor *cursor, struct stack_bounds *bounds)
{
	const uintptr_t offset = cursor->return_address - (uintptr_t)arch_moved_code;
	const uintptr_t cell = cursor->return_address - offset % MOVED_CELL_BYTES;
	uintptr_t origin;

	if (!arch_moved_code || offset >= (uintptr_t)MOVED_CELLS * MOVED_CELL_BYTES ||
	    offset % MOVED_CELL_BYTES >= MOVED_CODE_BYTES ||
	    !read_word(bounds, cell + MOVED_ORIGIN, &origin))
		return;

	const uint8_t mark = ((const uint8_t *)cursor->return_address)[MOVED_CODE_BYTES];

	cursor->return_address = origin + (mark & MARK_OFFSET_MASK);
	cursor->stack_pointer += (mark >> MARK_PUSHED_BIT) * WORD_BYTES;
}

/* The handler may have run on another stack, so this step may lead anywhere. */
static bool step_over_signal(const struct step *step)
{
	struct stack_cursor *cursor = step->cursor;
	struct arch_signal_slots slots = arch_signal_slots(cursor->stack_pointer);
	struct stack_cursor interrupted = { .signal_context = cursor->stack_pointer };

	step->reads->has_others = true;
	if (!read_word(step->bounds, slots.code_pointer, &interrupted.return_address) ||
	    !read_word(step->bounds, slots.stack_pointer, &interrupted.stack_pointer) ||
	    !read_word(step->bounds, slots.frame_pointer, &interrupted.frame_pointer))
		return false;
	undo_move(&interrupted, step->bounds);
	interrupted.return_address++;
	*cursor = interrupted;
	return true;
}

static __attribute__((noinline)) bool step_otherwise(struct step step)
{
	*step.reads = (struct stack_reads){ 0 };
	if (step.place->kind == PLACE_SIGNAL)
		return step_over_signal(&step);
	if (step.place->kind == PLACE_COMPUTED)
		critical_run(step_by_expressions, &step);
	return step.has_moved;
}

bool stack_walk_step(struct stack_cursor *cursor, const struct call_place *place,
		     struct stack_bounds *bounds, struct stack_reads *reads)
{
	if (__builtin_expect(place->kind > PLACE_UNDESCRIBED, 0))
		return step_otherwise((struct step){ cursor, place, bounds, reads, false });

	uintptr_t top = (place->kind == PLACE_FROM_STACK_POINTER ? cursor->stack_pointer
								 : cursor->frame_pointer) +
			place->frame_bytes;

	if (place->kind == PLACE_UNDESCRIBED &&
	    cursor->frame_pointer - cursor->stack_pointer > MAX_UNDESCRIBED_BYTES)
		return false;
	*reads = (struct stack_reads){
		.return_address = top + place->return_address_offset,
		.frame_pointer = place->frame_pointer_words
					 ? top + place->frame_pointer_words * WORD_BYTES
					 : 0,
	};
	return move_up(cursor, top, bounds, reads);
}
