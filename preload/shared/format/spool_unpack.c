#include "shared/format/spool_format.h"

#define INLINE static inline __attribute__((always_inline))

/* Reads past the end give zeroes, and leave `offset` beyond `bytes`. */
struct input {
	const uint8_t *packed;
	size_t bytes;
	size_t offset;
};

INLINE uint64_t peek_word(const struct input *in)
{
	uint64_t word = 0;

	if (__builtin_expect(in->offset + sizeof(word) <= in->bytes, 1)) {
		__builtin_memcpy(&word, in->packed + in->offset, sizeof(word));
		return word;
	}
	for (size_t i = in->bytes; i > in->offset; i--)
		word = word << 8 | in->packed[i - 1];
	return word;
}

INLINE uint64_t take_number(struct input *in)
{
	uint64_t number = 0;

	for (unsigned shift = 0; shift < 64; shift += SPOOL_DIGIT_BITS) {
		uint64_t digit = in->offset < in->bytes ? in->packed[in->offset] : 0;

		in->offset++;
		number |= (digit & (SPOOL_MORE_DIGITS - 1)) << shift;
		if (digit < SPOOL_MORE_DIGITS)
			break;
	}
	return number;
}

INLINE uint64_t low_bits(uint64_t word, unsigned count)
{
	return word & ((1ULL << count) - 1);
}

INLINE uint64_t unzigzag(uint64_t number)
{
	return number >> 1 ^ -(number & 1);
}

INLINE uint64_t step_tag(uint64_t from, uint64_t site, uint64_t stack, unsigned kind)
{
	return (event_stack(from) + unzigzag(stack)) << EVENT_STACK_SHIFT |
	       low_bits(event_site(from) + unzigzag(site), EVENT_SITE_BITS) << EVENT_KIND_BITS |
	       kind;
}

INLINE bool take_form(struct input *in, struct spool_model *model, struct spool_form form,
		      uint64_t word)
{
	if (low_bits(word, form.mark_bits) != form.mark)
		return false;
	in->offset += form.bytes;
	model->ticks += low_bits(word, form.bytes * 8) >> spool_ticks_shift(form);
	return true;
}

INLINE uint64_t stepped_tag(const struct spool_model *model, struct spool_form form, uint64_t word)
{
	uint64_t steps = word >> (form.mark_bits + 1);

	return step_tag(model->tag, low_bits(steps, form.site_bits),
			low_bits(steps >> form.site_bits, form.stack_bits),
			word >> form.mark_bits & 1);
}

INLINE struct trace_event take_any(struct input *in, struct spool_model *model, uint64_t word)
{
	unsigned kind = event_kind(word >> SPOOL_ANY_KIND_SHIFT);
	struct trace_event event = { 0 };

	in->offset++;
	if (!(word & SPOOL_ANY_EXPECTED)) {
		uint64_t site = take_number(in);

		event.tag =
			step_tag(kind == EVENT_NOTE ? 0 : model->tag, site, take_number(in), kind);
	} else if (kind != EVENT_NOTE) {
		event.tag =
			kind == EVENT_EXIT ? spool_closing_tag(model) : spool_repeated_tag(model);
	}
	event.ticks = take_number(in);
	if (!(word & SPOOL_ANY_LITERAL))
		event.ticks = model->ticks += event.ticks;
	return event;
}

INLINE struct trace_event take_event(struct input *in, struct spool_model *model)
{
	uint64_t word = peek_word(in);
	uint64_t tag = 0;

	if (take_form(in, model, SPOOL_CLOSE, word))
		tag = spool_closing_tag(model);
	else if (take_form(in, model, SPOOL_AGAIN, word))
		tag = spool_repeated_tag(model);
	else if (take_form(in, model, SPOOL_NEAR, word))
		tag = stepped_tag(model, SPOOL_NEAR, word);
	else if (take_form(in, model, SPOOL_STRIDE, word))
		tag = model->tag + model->stride;
	else if (take_form(in, model, SPOOL_FAR, word))
		tag = stepped_tag(model, SPOOL_FAR, word);
	else
		return take_any(in, model, word);
	return (struct trace_event){ tag, model->ticks };
}

bool spool_unpack(const uint8_t *packed, size_t bytes, uint32_t count, struct trace_event *events)
{
	uint16_t open[SPOOL_OPEN_SLOTS] = { 0 };
	struct spool_model model = { .events = events, .open = open };
	struct input in = { .packed = packed, .bytes = bytes };

	if (count > TRACE_SEGMENT_EVENTS)
		return false;
	/* Damaged input may begin by closing the first slot, which must not be left undefined. */
	if (count)
		events[0].tag = 0;
	for (uint32_t slot = 0; slot < count; slot++) {
		struct trace_event event = take_event(&in, &model);

		events[slot] = event;
		if (!spool_is_aside(event.tag))
			spool_advance(&model, event.tag, slot);
	}
	return in.offset <= bytes;
}
