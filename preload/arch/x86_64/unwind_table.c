#include "arch/x86_64/unwind_table.h"
#include "arch/unwind_index.h"
#include <string.h>

#define OPERAND_MASK 0x3f
#define LEB_MORE 0x80
#define LEB_BITS 7

enum {
	CFA_NOP = 0x00,
	CFA_ADVANCE_1 = 0x02,
	CFA_REMEMBER_STATE = 0x0a,
	CFA_DEFINE_REGISTER = 0x0d,
	CFA_DEFINE_OFFSET = 0x0e,
	CFA_ADVANCE = 0x40,
	CFA_SAVED_AT = 0x80,
};

#define DWARF_REGISTER_RIP 16

/* What compilers write for code without handlers: the return address is at rsp on entry. */
static const uint8_t usual_common[] = { 1,    'z',  'R',  0,	1,    0x78, 0x10, 1,
					0x1b, 0x0c, 0x07, 0x08, 0x90, 0x01, 0,	  0 };

struct common {
	uint32_t bytes;
	uint32_t zero;
	uint8_t contents[];
};

static uint64_t read_number(const uint8_t **at)
{
	uint64_t number = 0;

	for (unsigned shift = 0;; shift += LEB_BITS) {
		number |= (uint64_t)(**at & ~LEB_MORE) << shift % 64;
		if (!(*(*at)++ & LEB_MORE))
			return number;
	}
}

/* Applies rules up to the end of the row, and sets that. Returns false at an unfamiliar one. */
static bool read_row(const uint8_t **at, const uint8_t *end, struct unwind_row *row)
{
	while (*at < end) {
		uint8_t rule = *(*at)++;

		if ((rule & ~OPERAND_MASK) == CFA_ADVANCE || rule == CFA_ADVANCE_1) {
			row->end = row->start +
				   (rule == CFA_ADVANCE_1 ? *(*at)++ : rule & OPERAND_MASK);
			break;
		}
		if (rule == CFA_DEFINE_OFFSET)
			row->cfa_offset = read_number(at);
		else if (rule == CFA_DEFINE_REGISTER)
			row->cfa_register = read_number(at);
		else if (rule >= CFA_SAVED_AT && rule < CFA_SAVED_AT + DWARF_REGISTER_RIP)
			read_number(at);
		else if (rule != CFA_NOP && rule != CFA_REMEMBER_STATE)
			return false;
	}
	return true;
}

static bool is_usual(const struct unwind_description *function)
{
	const struct common *common = (const void *)((const char *)&function->common_distance -
						     function->common_distance);

	return common->bytes == sizeof(common->zero) + sizeof(usual_common) &&
	       memcmp(common->contents, usual_common, sizeof(usual_common)) == 0 &&
	       !function->augmentation_bytes;
}

static bool search_function(const struct unwind_description *function,
			    bool (*visit)(void *context, const struct unwind_row *row),
			    void *context)
{
	const uint8_t *at = function->rules;
	const uint8_t *end = (const uint8_t *)&function->common_distance + function->bytes;
	uintptr_t code = (uintptr_t)&function->code + function->code;
	struct unwind_row row = { code, 0, DWARF_REGISTER_RSP, sizeof(uintptr_t) };

	for (; row.start < code + function->code_bytes; row.start = row.end) {
		row.end = code + function->code_bytes;
		if (!read_row(&at, end, &row))
			return false;
		if (visit(context, &row))
			return true;
	}
	return false;
}

void unwind_table_search(const void *start, uint32_t max_functions,
			 bool (*visit)(void *context, const struct unwind_row *row), void *context)
{
	uint32_t count = unwind_index_count(start);

	for (uint32_t i = 0; i < count && i < max_functions; i++) {
		const struct unwind_description *function = unwind_index_at(start, i);

		if (is_usual(function) && search_function(function, visit, context))
			return;
	}
}
