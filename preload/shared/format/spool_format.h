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
 *literal leaves the stamp. Any other event becomes the last tag, and its difference from the one
 *before becomes the stride. An entry pushes its slot number on a circular stack of SPOOL_OPEN_SLOTS
 * numbers, all 0 at first; an exit pops one. CLOSE is the tag in the top slot plus 1, and like an
 * expected exit cannot come first.
 */
#ifndef TSCPROF_SHARED_FORMAT_SPOOL_FORMAT_H
#define TSCPROF_SHARED_FORMAT_SPOOL_FORMAT_H

#include "shared/format/event.h"
#include "shared/format/spool.h"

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

#endif
