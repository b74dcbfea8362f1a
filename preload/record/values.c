#include "record/values.h"
#include "base/critical.h"
#include "base/memory.h"
#include "base/untrusted.h"
#include "elf/objects.h"
#include "elf/system.h"
#include "run/catalog.h"
#include "shared/format/tuple.h"
#include "shared/format/value_type.h"

/* The words go straight to the ring, since the stack may be a signal handler's small one. */
struct capture {
	const struct probe_frame *frame;
	uintptr_t readable_page; /* the last that the kernel vouched for, during this call */
	uint64_t word_count;
	uint32_t string_room_bytes;
	uint64_t sequence; /* of the segment that holds the first word */
};

static uint64_t current_sequence(void)
{
	const struct trace_log *log = current_recorder->ring.log;

	return log ? log->sequence : 0;
}

static void put_word(struct capture *capture, uint64_t word)
{
	recorder_append(event_note(NOTE_TUPLE_WORD, word));
	if (!capture->word_count++)
		capture->sequence = current_sequence();
}

static void put_head(struct capture *capture, const struct value_recipe *recipe,
		     enum trace_field_kind kind, size_t bytes)
{
	struct trace_field head = {
		.kind = kind, .source = recipe->source, .item = recipe->item, .bytes = bytes
	};
	uint64_t word;

	memcpy(&word, &head, sizeof(word));
	put_word(capture, word);
}

static void put_field(struct capture *capture, const struct value_recipe *recipe,
		      enum trace_field_kind kind, uint64_t word)
{
	put_head(capture, recipe, kind, sizeof(word));
	put_word(capture, word);
}

/* ---- Reading the program's memory ---- */

/*
 * Any page may have been unmapped or protected since the last call, so the kernel is asked anew.
 * The exceptions are the page that the probe runs on, and the constants that came with the program.
 */
static enum readability check_page(struct capture *capture, uintptr_t address)
{
	const uintptr_t page = page_floor(address);

	if (page == capture->readable_page || page == page_floor((uintptr_t)capture->frame))
		return MEMORY_READABLE;

	const struct object *object = objects_find_image(address);
	const Elf64_Phdr *segment =
		object && object->is_permanent ? object_segment_around(object, address, 1) : NULL;
	enum readability answer = segment && (segment->p_flags & (PF_R | PF_W)) == PF_R
					  ? MEMORY_READABLE
					  : untrusted_ask(address);

	if (answer == MEMORY_READABLE)
		capture->readable_page = page;
	return answer;
}

/* If the byte cannot be read, this notes the reason in the value's place. */
static bool may_read(struct capture *capture, const struct value_recipe *recipe, uintptr_t pointer,
		     size_t offset)
{
	enum readability answer = check_page(capture, pointer + offset);

	if (answer == MEMORY_UNREADABLE)
		put_field(capture, recipe, FIELD_BAD_POINTER, pointer);
	else if (answer == MEMORY_UNKNOWN)
		put_head(capture, recipe, FIELD_UNCHECKED, 0);
	return answer == MEMORY_READABLE;
}

static bool read_number(struct capture *capture, const struct value_recipe *recipe,
			uintptr_t pointer, size_t offset, size_t bytes, uint64_t *number)
{
	if (!may_read(capture, recipe, pointer, offset) ||
	    !may_read(capture, recipe, pointer, offset + bytes - 1))
		return false;
	*number = 0;
	memcpy(number, (const void *)(pointer + offset), bytes);
	return true;
}

/* ---- Fields ---- */

static void put_string(struct capture *capture, const struct value_recipe *recipe, uintptr_t start)
{
	const char *string = (const char *)start;
	const size_t most = recipe->bytes < capture->string_room_bytes ? recipe->bytes
								       : capture->string_room_bytes;
	enum trace_field_kind kind = FIELD_CUT_STRING;
	size_t bytes = 0;

	if (!may_read(capture, recipe, start, 0))
		return;
	/* The byte after the last that is kept tells whether the string was cut. */
	do {
		const size_t page_end = page_floor(start + bytes) + page_bytes - start;
		const size_t end = page_end <= most ? page_end : most + 1;

		while (bytes < end && string[bytes])
			bytes++;
		if (bytes < end)
			kind = FIELD_STRING;
	} while (kind != FIELD_STRING && bytes <= most &&
		 check_page(capture, start + bytes) == MEMORY_READABLE);
	bytes = bytes < most ? bytes : most;
	if (recipe->needs_no_nul && bytes == recipe->bytes)
		kind = FIELD_STRING;
	capture->string_room_bytes -= bytes;
	put_head(capture, recipe, kind, bytes);
	for (size_t done = 0; done < bytes; done += WORD_BYTES) {
		uint64_t word = 0;

		if (bytes - done >= WORD_BYTES)
			__builtin_memcpy(&word, string + done, WORD_BYTES);
		else
			memcpy(&word, string + done, bytes - done);
		put_word(capture, word);
	}
}

static void add_to_catalog(void *context)
{
	struct object *object = context;

	lock_take(LOCK_CATALOG);
	if (catalog_object(object))
		object->tuple_key = tuple_object_key(object->path, &object->identity);
	lock_release(LOCK_CATALOG);
}

static void put_pointer(struct capture *capture, const struct value_recipe *recipe,
			uintptr_t pointer)
{
	struct object *object = objects_find_image(pointer);

	if (object && !object->tuple_key && !critical_is_active())
		detour_run_before_exit(add_to_catalog, object);
	if (!object || !object->tuple_key) {
		put_field(capture, recipe, FIELD_POINTER, pointer);
		return;
	}
	put_head(capture, recipe, FIELD_POINTER, 2 * sizeof(uint64_t));
	put_word(capture, pointer - object->load_bias);
	put_word(capture, object->tuple_key);
}

static uint64_t as_integer(const struct value_recipe *recipe, uint64_t word)
{
	return value_of_word(recipe->bytes << VALUE_BYTES_SHIFT |
				     (recipe->is_unsigned ? VALUE_IS_UNSIGNED : 0),
			     word);
}

static bool read_source(struct capture *capture, const struct value_recipe *recipe, uint64_t *word)
{
	const struct probe_frame *frame = capture->frame;
	const bool is_result = recipe->source == VALUE_SOURCE_RETURN;

	if (recipe->kind == FIELD_FLOAT && !recipe->read_count && !recipe->is_in_integer_register)
		*word = arch_float_register(is_result ? 0 : recipe->source - 1);
	else if (is_result)
		*word = frame->result;
	else if (recipe->source == VALUE_SOURCE_STACK)
		*word = (uintptr_t)frame->stack_arguments;
	else if (recipe->source <= ARCH_REGISTER_ARGUMENTS)
		*word = arch_argument(frame, recipe->source);
	else
		return read_number(capture, recipe, (uintptr_t)frame->stack_arguments,
				   (recipe->source - 1 - ARCH_REGISTER_ARGUMENTS) * sizeof(*word),
				   sizeof(*word), word);
	return true;
}

/* Of the last read. */
static size_t bytes_to_read(const struct value_recipe *recipe)
{
	if (recipe->bit_count)
		return (recipe->first_bit + recipe->bit_count + CHAR_BIT - 1) / CHAR_BIT;
	return recipe->kind != FIELD_STRING && recipe->bytes ? recipe->bytes : WORD_BYTES;
}

static uint64_t chosen_bits(const struct value_recipe *recipe, uint64_t word)
{
	const unsigned spare_bits = CHAR_BIT * WORD_BYTES - recipe->bit_count;

	word <<= spare_bits - recipe->first_bit;
	return recipe->is_unsigned ? word >> spare_bits : (uint64_t)((int64_t)word >> spare_bits);
}

static void put_value(struct capture *capture, const struct value_recipe *recipe)
{
	uint64_t word;

	if (!read_source(capture, recipe, &word))
		return;
	for (unsigned i = 0; i < recipe->read_count; i++)
		if (!read_number(capture, recipe, word, recipe->offsets[i],
				 i + 1 == recipe->read_count ? bytes_to_read(recipe) : sizeof(word),
				 &word))
			return;
	word += recipe->offsets[recipe->read_count];
	if (recipe->bit_count)
		word = chosen_bits(recipe, word);
	if (recipe->kind == FIELD_POINTER || (recipe->kind == FIELD_STRING && !word)) {
		put_pointer(capture, recipe, word);
	} else if (recipe->kind == FIELD_STRING) {
		put_string(capture, recipe, word);
	} else if (recipe->kind == FIELD_FLOAT) {
		put_head(capture, recipe, FIELD_FLOAT, recipe->bytes);
		put_word(capture, recipe->bytes == sizeof(word) ? word : (uint32_t)word);
	} else {
		put_field(capture, recipe, recipe->kind, as_integer(recipe, word));
	}
}

/* After a call that succeeded, errno is left over from some other. */
static bool has_failed(const struct value_recipe *result, uint64_t word)
{
	if (result->kind == FIELD_POINTER || result->kind == FIELD_STRING)
		return !word || word == UINT64_MAX;
	return result->kind != FIELD_FLOAT && (int64_t)as_integer(result, word) < 0;
}

static void put_all(struct capture *capture, const struct value_plan *plan, enum call_side side)
{
	const unsigned end = side == BEFORE_CALL ? plan->argument_count : plan->count;

	for (unsigned i = side == BEFORE_CALL ? 0 : plan->argument_count; i < end; i++) {
		const struct value_recipe *recipe = &plan->recipes[i];

		if (recipe->kind != FIELD_ERRNO)
			put_value(capture, recipe);
		else
			put_field(capture, recipe, FIELD_ERRNO,
				  has_failed(&plan->result, capture->frame->result) ? system_errno()
										    : 0);
	}
}

#define MOST_ATTEMPTS 4

/*
 * The fold looks for the words in the segment that it is folding, and cannot tell them from a
 * signal handler's. If either may mislead it, the tuple is noted again, which replaces the first.
 */
static bool try_to_append(const struct value_plan *plan, const struct probe_frame *frame,
			  enum call_side side, uint64_t *event_count)
{
	static __thread volatile uint32_t attempts;
	const uint32_t attempt = ++attempts;
	struct capture capture = { .frame = frame,
				   .readable_page = page_floor((uintptr_t)frame),
				   .string_room_bytes = TUPLE_MAX_STRING_BYTES };

	put_all(&capture, plan, side);
	recorder_append(event_note(NOTE_TUPLE, capture.word_count));
	*event_count = capture.word_count + 1;
	return attempts == attempt && capture.sequence == current_sequence();
}

bool values_append(const struct value_plan *plan, const struct probe_frame *frame,
		   enum call_side side)
{
	/* The empty tuple replaces that of any call which this one has interrupted. */
	if (side == BEFORE_CALL && !plan->argument_count) {
		recorder_append(event_note(NOTE_TUPLE, 0));
		return true;
	}

	const uintptr_t start = (uintptr_t)current_recorder->cursor;
	unsigned failures = 0;
	uint64_t event_count = 0;
	struct discount discount;

	discount_begin(&discount);
	while (failures < MOST_ATTEMPTS && !try_to_append(plan, frame, side, &event_count))
		failures++;
	if (failures == MOST_ATTEMPTS)
		recorder_append(event_note(NOTE_TUPLE, 0));
	discount_end_before_exit(&discount);
	return (uintptr_t)current_recorder->cursor ==
	       start + event_count * sizeof(struct trace_event);
}
