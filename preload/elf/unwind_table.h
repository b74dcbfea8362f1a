/* Reads as much of a loaded .eh_frame as tells where functions and their return addresses are. */
#ifndef TSCPROF_ELF_UNWIND_TABLE_H
#define TSCPROF_ELF_UNWIND_TABLE_H

#include "elf/object.h"

struct unwind_table {
	uintptr_t base;
	const int32_t (*rows)[2];
	size_t count; /* 0 if the object has no table that we can read */
};

struct unwind_table unwind_table_of(const struct object *object);

static inline uintptr_t unwind_table_start(const struct unwind_table *table, size_t index)
{
	return table->base + table->rows[index][0];
}

static inline const uint8_t *unwind_table_record(const struct unwind_table *table, size_t index)
{
	return (const uint8_t *)(table->base + table->rows[index][1]);
}

#define FRAME_UNKNOWN_REGISTER UINT32_MAX
#define FRAME_REMEMBERED_STATES 8

/* The caller's stack pointer is a register, by its DWARF number, plus an offset. */
struct frame_address {
	uint32_t base;
	int64_t offset;
	/* Where the caller's two registers are saved, from that address; 0 if they are not. */
	int16_t frame_pointer_offset;
	int16_t return_address_offset;

	/* Each of these is NULL, or an expression that stands in for those numbers. */
	const uint8_t *expression;
	const uint8_t *frame_pointer_expression;
	const uint8_t *return_address_expression;
	const uint8_t *stack_pointer_expression; /* for a caller whose own is not that address */
};

/* In place of those offsets: it is kept in some other way. */
#define FRAME_UNKNOWN_OFFSET INT16_MIN

struct frame_rules {
	size_t code_bytes;
	struct frame_address address;
	bool has_no_caller;   /* It is a thread's outermost frame, or a signal's. */
	bool has_handlers;    /* An exception that passes through it runs code. */
	bool has_other_rules; /* So far: any but those for the frame and for saved registers. */
	size_t offset;	      /* in the function, at which the rules next change */
	uint64_t return_column;

	/* The rest is the reader's own. */
	const uint8_t *at;
	const uint8_t *end;
	uint64_t code_factor;
	int64_t data_factor;
	unsigned depth;
	struct frame_address remembered[FRAME_REMEMBERED_STATES];
};

/* Leaves the rules as they are at the function's first byte. False if the record is unfamiliar. */
bool frame_rules_init(struct frame_rules *rules, const uint8_t *record);

/* Moves forward to this offset in the function. */
void frame_rules_advance(struct frame_rules *rules, size_t offset);

/*
 * Steps through the stretches of a function over which one rule holds. `row` is all zeros to begin.
 * Returns false after the last.
 */
bool frame_rules_next_row(struct frame_rules *rules, uintptr_t function, struct unwind_row *row);

/* Opens the record that covers the address, and returns where its function starts, or 0. */
uintptr_t unwind_table_find(const struct unwind_table *table, uintptr_t address,
			    struct frame_rules *rules);

/* These read one of a table's numbers, and move past it. */
uint64_t unwind_take_fixed(const uint8_t **at, size_t bytes);
uint64_t unwind_take_number(const uint8_t **at);
int64_t unwind_take_signed_number(const uint8_t **at);

#endif
