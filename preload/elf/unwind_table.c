#include "elf/unwind_table.h"
#include "arch/arch.h"
#include <string.h>

#define TABLE_VERSION 1
#define ENCODING_FORMAT_MASK 0x07
#define ENCODING_FOUR_BYTES 0x03
#define ENCODING_TABLE_OFFSETS 0x3b
#define LEB_MORE 0x80
#define LEB_BITS 7
#define PACKED_OPERAND_MASK 0x3f

enum operation {
	NOP = 0x00,
	ADVANCE_1 = 0x02,
	ADVANCE_4 = 0x04,
	RESTORE_REGISTER = 0x06,
	UNDEFINED = 0x07,
	SAME_VALUE = 0x08,
	REMEMBER = 0x0a,
	RESTORE = 0x0b,
	DEFINE = 0x0c,
	DEFINE_REGISTER = 0x0d,
	DEFINE_OFFSET = 0x0e,
	DEFINE_EXPRESSION = 0x0f,
	SAVED_AT_EXPRESSION = 0x10,
	VALUE_OF_EXPRESSION = 0x16,
	ARGUMENTS_SIZE = 0x2e,
	PACKED_ADVANCE = 0x40,
	PACKED_OFFSET = 0x80,
	PACKED_RESTORE = 0xc0,
};

/* The operands of operations that only concern other registers: numbers and blocks. */
static const char *const skipped_operands[] = {
	[NOP] = "",    [0x05] = "nn", [0x06] = "n",  [0x08] = "n",  [0x09] = "nn", [0x10] = "nb",
	[0x11] = "nn", [0x14] = "nn", [0x15] = "nn", [0x16] = "nb", [0x2d] = "",   [0x2e] = "n",
};

struct table_header {
	uint8_t version;
	uint8_t section_encoding;
	uint8_t count_encoding;
	uint8_t row_encoding;
	int32_t section;
	uint32_t count;
	int32_t rows[][2];
};

struct unwind_table unwind_table_of(const struct object *object)
{
	const Elf64_Phdr *segment = object_segment(object, PT_GNU_EH_FRAME, NULL);
	const struct table_header *header =
		segment ? (const void *)(object->load_bias + segment->p_vaddr) : NULL;

	if (!header || segment->p_memsz < sizeof(*header) || header->version != TABLE_VERSION ||
	    (header->section_encoding & ENCODING_FORMAT_MASK) != ENCODING_FOUR_BYTES ||
	    header->count_encoding != ENCODING_FOUR_BYTES ||
	    header->row_encoding != ENCODING_TABLE_OFFSETS ||
	    header->count > (segment->p_memsz - sizeof(*header)) / sizeof(*header->rows))
		return (struct unwind_table){ 0 };
	return (struct unwind_table){ (uintptr_t)header, header->rows, header->count };
}

uint64_t unwind_take_fixed(const uint8_t **at, size_t bytes)
{
	uint64_t value = 0;

	memcpy(&value, *at, bytes);
	*at += bytes;
	return value;
}

uint64_t unwind_take_number(const uint8_t **at)
{
	uint64_t value = 0;
	unsigned shift = 0;

	do {
		value |= (uint64_t)(**at & ~LEB_MORE) << shift % 64;
		shift += LEB_BITS;
	} while (*(*at)++ & LEB_MORE);
	return value;
}

int64_t unwind_take_signed_number(const uint8_t **at)
{
	const uint8_t *start = *at;
	uint64_t value = unwind_take_number(at);
	unsigned spare_bits = 64 - (*at - start) * LEB_BITS % 64;

	return (int64_t)(value << spare_bits % 64) >> spare_bits % 64;
}

static void set_saved(struct frame_rules *rules, uint64_t column, int64_t offset)
{
	int16_t kept = offset == (int16_t)offset ? (int16_t)offset : FRAME_UNKNOWN_OFFSET;

	if (column == ARCH_DWARF_FRAME_POINTER) {
		rules->address.frame_pointer_offset = kept;
		rules->address.frame_pointer_expression = NULL;
	}
	if (column == rules->return_column) {
		rules->address.return_address_offset = kept;
		rules->address.return_address_expression = NULL;
	}
	if (column == ARCH_DWARF_STACK_POINTER)
		rules->address.stack_pointer_expression = NULL;
}

/* `operands` are a register's number and then the expression. */
static void note_expression(struct frame_rules *rules, uint8_t operation, const uint8_t *operands)
{
	uint64_t column = unwind_take_number(&operands);

	if (operation == SAVED_AT_EXPRESSION && column == ARCH_DWARF_FRAME_POINTER)
		rules->address.frame_pointer_expression = operands;
	if (operation == SAVED_AT_EXPRESSION && column == rules->return_column)
		rules->address.return_address_expression = operands;
	if (operation == VALUE_OF_EXPRESSION && column == ARCH_DWARF_STACK_POINTER)
		rules->address.stack_pointer_expression = operands;
}

static void skip_operands(const uint8_t **at, const char *kinds)
{
	for (; *kinds; kinds++) {
		uint64_t number = unwind_take_number(at);

		*at += *kinds == 'b' ? number : 0;
	}
}

static size_t encoded_bytes(uint8_t encoding)
{
	return (encoding & ENCODING_FORMAT_MASK) == ENCODING_FOUR_BYTES ? 4 : 8;
}

static void skip_operation(struct frame_rules *rules, uint8_t operation)
{
	rules->has_other_rules |= operation != NOP;
	if (operation < sizeof(skipped_operands) / sizeof(*skipped_operands) &&
	    skipped_operands[operation]) {
		const uint8_t *column = rules->at;
		bool is_in_register = operation == SAME_VALUE || operation == RESTORE_REGISTER;

		if (*skipped_operands[operation] && operation != ARGUMENTS_SIZE)
			set_saved(rules, unwind_take_number(&column),
				  is_in_register ? 0 : FRAME_UNKNOWN_OFFSET);
		if (operation == SAVED_AT_EXPRESSION || operation == VALUE_OF_EXPRESSION)
			note_expression(rules, operation, rules->at);
		skip_operands(&rules->at, skipped_operands[operation]);
	} else {
		rules->address.expression = NULL;
		rules->address.base = FRAME_UNKNOWN_REGISTER;
		rules->at = rules->end;
	}
}

static void run_operation(struct frame_rules *rules, uint8_t operation)
{
	switch (operation) {
	case ADVANCE_1 ... ADVANCE_4:
		rules->offset += unwind_take_fixed(&rules->at, 1 << (operation - ADVANCE_1)) *
				 rules->code_factor;
		break;
	case PACKED_ADVANCE ... PACKED_ADVANCE + PACKED_OPERAND_MASK:
		rules->offset += (operation & PACKED_OPERAND_MASK) * rules->code_factor;
		break;
	case PACKED_OFFSET ... PACKED_OFFSET + PACKED_OPERAND_MASK:
		set_saved(rules, operation & PACKED_OPERAND_MASK,
			  (int64_t)unwind_take_number(&rules->at) * rules->data_factor);
		break;
	case PACKED_RESTORE ... PACKED_RESTORE + PACKED_OPERAND_MASK:
		set_saved(rules, operation & PACKED_OPERAND_MASK, 0);
		break;
	case UNDEFINED:
		rules->has_no_caller |= unwind_take_number(&rules->at) == rules->return_column;
		break;
	case REMEMBER:
		rules->remembered[rules->depth++ % FRAME_REMEMBERED_STATES] = rules->address;
		break;
	case RESTORE:
		rules->address = rules->remembered[--rules->depth % FRAME_REMEMBERED_STATES];
		break;
	case DEFINE:
	case DEFINE_REGISTER:
	case DEFINE_OFFSET:
		rules->address.expression = NULL;
		if (operation != DEFINE_OFFSET)
			rules->address.base = unwind_take_number(&rules->at);
		if (operation != DEFINE_REGISTER)
			rules->address.offset = (int64_t)unwind_take_number(&rules->at);
		break;
	case DEFINE_EXPRESSION:
		rules->address.expression = rules->at;
		rules->address.base = FRAME_UNKNOWN_REGISTER;
		skip_operands(&rules->at, "b");
		break;
	default:
		skip_operation(rules, operation);
	}
}

void frame_rules_advance(struct frame_rules *rules, size_t offset)
{
	while (rules->at < rules->end && rules->offset <= offset)
		run_operation(rules, *rules->at++);
}

bool frame_rules_next_row(struct frame_rules *rules, uintptr_t function, struct unwind_row *row)
{
	size_t at = row->end ? row->end - function : 0;

	if (at >= rules->code_bytes)
		return false;
	frame_rules_advance(rules, at);
	*row = (struct unwind_row){
		.start = function + at,
		.end = function + (rules->offset > at && rules->offset < rules->code_bytes
					   ? rules->offset
					   : rules->code_bytes),
		.function_end = function + rules->code_bytes,
		.base = rules->address.base,
		.offset = rules->address.offset,
		.is_plain = !rules->has_other_rules && !rules->has_no_caller,
	};
	return true;
}

/* Returns the start of a record's contents. */
static const uint8_t *open_record(struct frame_rules *rules, const uint8_t *record)
{
	uint32_t bytes = unwind_take_fixed(&record, sizeof(bytes));

	rules->end = record + bytes;
	return record;
}

/* Runs the part that functions share. Returns the size of their addresses, or 0. */
static size_t run_common_record(struct frame_rules *rules, const uint8_t *record)
{
	const uint8_t *at = open_record(rules, record) + sizeof(uint32_t) + 1; /* id, version */
	const char *letters = (const char *)at;
	size_t address_bytes = sizeof(uintptr_t);

	if (*letters != 'z')
		return 0;
	at += strlen(letters) + 1;
	rules->code_factor = unwind_take_number(&at);
	rules->data_factor = unwind_take_signed_number(&at);
	rules->return_column = unwind_take_number(&at);
	rules->at = at;
	skip_operands(&rules->at, "b");
	for (skip_operands(&at, "n"); *letters; letters++) {
		if (*letters == 'R')
			address_bytes = encoded_bytes(*at++);
		else if (*letters == 'P')
			at += 1 + encoded_bytes(*at);
		else if (*letters == 'L')
			at++;
		rules->has_no_caller |= *letters == 'S';
		rules->has_handlers |= *letters == 'P';
	}
	frame_rules_advance(rules, 0);
	return address_bytes;
}

bool frame_rules_init(struct frame_rules *rules, const uint8_t *record)
{
	const uint8_t *link = record + sizeof(uint32_t);
	const uint8_t *at = link;

	*rules = (struct frame_rules){ .address.base = FRAME_UNKNOWN_REGISTER };

	size_t address_bytes =
		run_common_record(rules, link - unwind_take_fixed(&at, sizeof(uint32_t)));

	if (!address_bytes)
		return false;
	open_record(rules, record);
	at += address_bytes;
	rules->code_bytes = unwind_take_fixed(&at, address_bytes);
	skip_operands(&at, "b");
	rules->at = at;
	frame_rules_advance(rules, 0);
	return true;
}

uintptr_t unwind_table_find(const struct unwind_table *table, uintptr_t address,
			    struct frame_rules *rules)
{
	size_t index = 0;

	for (size_t count = table->count; count > 1; count -= count / 2)
		if (unwind_table_start(table, index + count / 2) <= address)
			index += count / 2;
	if (!table->count || !frame_rules_init(rules, unwind_table_record(table, index)))
		return 0;
	return address - unwind_table_start(table, index) < rules->code_bytes
		       ? unwind_table_start(table, index)
		       : 0;
}
