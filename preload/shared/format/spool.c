/*
 * The encoding of a packed segment. Each event is a little-endian word whose lowest bits give its
 * form. Fields are listed from the lowest bit, with their widths.
 *
 *	form	bits	bytes	then
 *	CLOSE	00	2	ticks 14: the exit of the innermost open entry
 *	AGAIN	01	2	ticks 14: an entry with the last tag's stack and site
 *	NEAR	10	4	kind 1, site 12, stack 6, ticks 11
 *	STRIDE	011	2	ticks 13: the last tag plus the last stride
 *	FAR	0111	5	kind 1, site 13, stack 9, ticks 13
 *	ANY	1111	1	kind 2, literal 1, expected 1; then unsigned LEB128 numbers
 *
 * `ticks` is the time since the last stamp. `site` and `stack` are differences from the last tag's
 * fields, zigzag-coded (0, -1, 1, -2 are 0, 1, 2, 3). After ANY come site and stack, unless
 * `expected` is set, and then ticks. An expected exit has the tag that CLOSE would give, an
 * expected entry that of AGAIN, and an expected note is a free slot. A note's site and stack are
 * differences from 0. With `literal`, the number is the event's second word itself.
 *
 * The last tag, stride and stamp start at 0. Notes and free slots change none of them, and a
 * literal leaves the stamp. Any other event becomes the last tag, and its difference from the one
 * before becomes the stride. An entry pushes its slot number on a circular stack of
 *SPOOL_OPEN_SLOTS numbers, all 0 at first; an exit pops one. CLOSE is the tag in the top slot plus
 *1, and like an expected exit cannot come first.
 */
#include "shared/format/spool.h"
#include "shared/format/event.h"

#define SPOOL_OPEN_SLOTS 512

#define SPOOL_ANY_MARK 0xf
#define SPOOL_ANY_KIND_SHIFT 4
#define SPOOL_ANY_LITERAL (1 << 6)
#define SPOOL_ANY_EXPECTED (1 << 7)

#define SPOOL_DIGIT_BITS 7
#define SPOOL_MORE_DIGITS (1 << SPOOL_DIGIT_BITS)

struct spool_form {
	unsigned mark;
	unsigned mark_bits;
	unsigned bytes;
	unsigned site_bits; /* 0 in the forms that imply the tag */
	unsigned stack_bits;
};

#define SPOOL_CLOSE ((struct spool_form){ 0x0, 2, 2, 0, 0 })
#define SPOOL_AGAIN ((struct spool_form){ 0x1, 2, 2, 0, 0 })
#define SPOOL_NEAR ((struct spool_form){ 0x2, 2, 4, 12, 6 })
#define SPOOL_STRIDE ((struct spool_form){ 0x3, 3, 2, 0, 0 })
#define SPOOL_FAR ((struct spool_form){ 0x7, 4, 5, 13, 9 })

static inline unsigned spool_ticks_shift(struct spool_form form)
{
	return form.mark_bits + (form.site_bits ? 1 + form.site_bits + form.stack_bits : 0);
}

/* What both ends know of the events so far. */
struct spool_model {
	const struct trace_event *events;
	uint16_t *open; /* SPOOL_OPEN_SLOTS */
	uint64_t tag;
	uint64_t stride;
	uint64_t ticks;
	unsigned depth;
};

static inline uint64_t spool_closing_tag(const struct spool_model *model)
{
	return model->events[model->open[model->depth % SPOOL_OPEN_SLOTS]].tag + EVENT_EXIT;
}

static inline uint64_t spool_repeated_tag(const struct spool_model *model)
{
	return model->tag & ~(uint64_t)EVENT_KIND_MASK;
}

static inline bool spool_is_aside(uint64_t tag)
{
	return !tag || event_kind(tag) == EVENT_NOTE;
}

static inline void spool_advance(struct spool_model *model, uint64_t tag, uint32_t slot)
{
	model->stride = tag - model->tag;
	model->tag = tag;
	if (event_kind(tag) == EVENT_ENTER)
		model->open[++model->depth % SPOOL_OPEN_SLOTS] = slot;
	else if (event_kind(tag) == EVENT_EXIT)
		model->depth--;
}

/* ---- Packing ---- */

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

/* ---- Unpacking ---- */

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
