#include "shared/format/spool_format.h"

#define INLINE static inline __attribute__((always_inline))

INLINE uint64_t zigzag(uint64_t difference)
{
	return difference << 1 ^ -(difference >> 63);
}

INLINE uint64_t site_step(uint64_t from, uint64_t to)
{
	return zigzag((uint64_t)event_site(to) - event_site(from));
}

INLINE uint64_t stack_step(uint64_t from, uint64_t to)
{
	return zigzag(event_stack(to) - event_stack(from));
}

/* The upper bytes of the word are zero, and the next event writes over them. */
INLINE bool put_form(uint8_t **out, struct spool_form form, uint64_t fields, uint64_t ticks)
{
	if (ticks >> (form.bytes * 8 - spool_ticks_shift(form)))
		return false;

	uint64_t word = form.mark | fields << form.mark_bits | ticks << spool_ticks_shift(form);

	__builtin_memcpy(*out, &word, sizeof(word));
	*out += form.bytes;
	return true;
}

INLINE bool put_step(uint8_t **out, struct spool_form form, uint64_t from, uint64_t to,
		     uint64_t ticks)
{
	uint64_t site = site_step(from, to);
	uint64_t stack = stack_step(from, to);

	if (event_kind(to) >> 1 | site >> form.site_bits | stack >> form.stack_bits)
		return false;
	return put_form(out, form, event_kind(to) | (site | stack << form.site_bits) << 1, ticks);
}

INLINE bool put_short(uint8_t **out, const struct spool_model *model, struct trace_event event)
{
	uint64_t ticks = event.ticks - model->ticks;

	if (event_kind(event.tag) == EVENT_EXIT && event.tag == spool_closing_tag(model))
		return put_form(out, SPOOL_CLOSE, 0, ticks);
	if (spool_is_aside(event.tag))
		return false;
	if (event.tag == spool_repeated_tag(model))
		return put_form(out, SPOOL_AGAIN, 0, ticks);
	if (event.tag == model->tag + model->stride)
		return put_form(out, SPOOL_STRIDE, 0, ticks);
	return put_step(out, SPOOL_NEAR, model->tag, event.tag, ticks) ||
	       put_step(out, SPOOL_FAR, model->tag, event.tag, ticks);
}

INLINE void put_number(uint8_t **out, uint64_t number)
{
	for (; number >= SPOOL_MORE_DIGITS; number >>= SPOOL_DIGIT_BITS)
		*(*out)++ = number | SPOOL_MORE_DIGITS;
	*(*out)++ = number;
}

INLINE bool is_expected(const struct spool_model *model, uint64_t tag)
{
	if (event_kind(tag) == EVENT_EXIT)
		return tag == spool_closing_tag(model);
	return !tag || tag == spool_repeated_tag(model);
}

INLINE void put_any(uint8_t **out, struct spool_model *model, struct trace_event event,
		    uint32_t slot)
{
	bool is_aside = spool_is_aside(event.tag);
	bool is_literal = is_aside || event.ticks <= EVENT_SKIPPED;
	bool has_tag = !is_expected(model, event.tag);
	uint64_t from = is_aside ? 0 : model->tag;

	*(*out)++ = SPOOL_ANY_MARK |
		    (is_aside ? EVENT_NOTE : event_kind(event.tag)) << SPOOL_ANY_KIND_SHIFT |
		    (is_literal ? SPOOL_ANY_LITERAL : 0) | (has_tag ? 0 : SPOOL_ANY_EXPECTED);
	if (has_tag) {
		put_number(out, site_step(from, event.tag));
		put_number(out, stack_step(from, event.tag));
	}
	put_number(out, is_literal ? event.ticks : event.ticks - model->ticks);
	if (!is_literal)
		model->ticks = event.ticks;
	if (!is_aside)
		spool_advance(model, event.tag, slot);
}

size_t spool_pack(const struct trace_event *events, uint32_t count, uint8_t *packed)
{
	uint16_t open[SPOOL_OPEN_SLOTS] = { 0 };
	struct spool_model model = { .events = events, .open = open };
	uint8_t *out = packed;

	for (uint32_t slot = 0; slot < count; slot++) {
		struct trace_event event = events[slot];

		if (__builtin_expect(put_short(&out, &model, event), 1)) {
			model.ticks = event.ticks;
			spool_advance(&model, event.tag, slot);
		} else {
			put_any(&out, &model, event, slot);
		}
	}
	return out - packed;
}
