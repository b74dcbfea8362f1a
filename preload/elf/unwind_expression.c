#include "elf/unwind_expression.h"
#include "elf/unwind_table.h"
#include <string.h>

#define MOST_OPERANDS 8

enum operation {
	DEREF = 0x06,
	CONST_1_UNSIGNED = 0x08,
	CONST_2_SIGNED = 0x0b,
	CONST_8_UNSIGNED = 0x0e,
	DUP = 0x12,
	DROP = 0x13,
	OVER = 0x14,
	SWAP = 0x16,
	AND = 0x1a,
	MINUS = 0x1c,
	PLUS = 0x22,
	PLUS_CONSTANT = 0x23,
	SHIFT_LEFT = 0x24,
	SHIFT_RIGHT = 0x25,
	AT_LEAST = 0x2a,
	LITERAL = 0x30,
	LAST_LITERAL = 0x4f,
	REGISTER = 0x70,
	LAST_REGISTER = 0x8f,
	DEREF_SIZE = 0x94,
};

/* The operands are a ring, so that no expression can step outside them. */
struct machine {
	const uint8_t *at;
	struct expression_input *input;
	unsigned depth;
	uintptr_t operands[MOST_OPERANDS];
};

static bool push(struct machine *machine, uintptr_t value)
{
	machine->operands[machine->depth++ % MOST_OPERANDS] = value;
	return machine->depth <= MOST_OPERANDS;
}

static uintptr_t pop(struct machine *machine)
{
	return machine->operands[--machine->depth % MOST_OPERANDS];
}

static bool push_memory(struct machine *machine, size_t bytes)
{
	struct expression_input *input = machine->input;
	uintptr_t address = pop(machine);
	uintptr_t value = 0;

	if (!address || bytes > sizeof(value) || !stack_bounds_allow(input->bounds, address, bytes))
		return false;
	input->read_count++;
	input->last_read = address;
	memcpy(&value, (const void *)address, bytes);
	return push(machine, value);
}

/* Gives 0 for a register that is not known. The link register is, where a signal has saved it. */
static uintptr_t register_value(struct machine *machine, unsigned number)
{
	const struct stack_cursor *cursor = machine->input->cursor;

	if (number == ARCH_DWARF_STACK_POINTER)
		return cursor->stack_pointer;
	if (number == ARCH_DWARF_FRAME_POINTER)
		return cursor->frame_pointer;
	if (number == ARCH_DWARF_CODE_POINTER)
		return stack_cursor_code_pointer(cursor);
	if (number == machine->input->return_column && cursor->signal_context &&
	    push(machine, arch_signal_slots(cursor->signal_context).link) &&
	    push_memory(machine, sizeof(uintptr_t)))
		return pop(machine);
	return 0;
}

static bool push_register(struct machine *machine, unsigned number)
{
	uintptr_t value = register_value(machine, number);

	return value && push(machine, value + unwind_take_signed_number(&machine->at));
}

static bool combine(struct machine *machine, uint8_t operation)
{
	uintptr_t right = pop(machine);
	uintptr_t left = pop(machine);

	switch (operation) {
	case OVER:
		return push(machine, left) && push(machine, right) && push(machine, left);
	case SWAP:
		return push(machine, right) && push(machine, left);
	case AND:
		return push(machine, left & right);
	case MINUS:
		return push(machine, left - right);
	case PLUS:
		return push(machine, left + right);
	case SHIFT_LEFT:
		return push(machine, left << right % 64);
	case SHIFT_RIGHT:
		return push(machine, left >> right % 64);
	case AT_LEAST:
		return push(machine, (intptr_t)left >= (intptr_t)right);
	default:
		return false;
	}
}

static bool run_operation(struct machine *machine, uint8_t operation)
{
	switch (operation) {
	case LITERAL ... LAST_LITERAL:
		return push(machine, operation - LITERAL);
	case REGISTER ... LAST_REGISTER:
		return push_register(machine, operation - REGISTER);
	case CONST_1_UNSIGNED:
		return push(machine, *machine->at++);
	case CONST_2_SIGNED:
		return push(machine, (int16_t)unwind_take_fixed(&machine->at, sizeof(int16_t)));
	case CONST_8_UNSIGNED:
		return push(machine, unwind_take_fixed(&machine->at, sizeof(uint64_t)));
	case DEREF:
		return push_memory(machine, sizeof(uintptr_t));
	case DEREF_SIZE:
		return push_memory(machine, *machine->at++);
	case DUP:
		return push(machine, machine->operands[(machine->depth - 1) % MOST_OPERANDS]);
	case DROP:
		pop(machine);
		return true;
	case PLUS_CONSTANT:
		return push(machine, pop(machine) + unwind_take_number(&machine->at));
	default:
		return combine(machine, operation);
	}
}

bool unwind_expression_run(const uint8_t *block, struct expression_input *input, uintptr_t *result)
{
	const uint64_t bytes = unwind_take_number(&block);
	struct machine machine = { .at = block, .input = input };

	push(&machine, input->frame_address);
	while (machine.at < block + bytes)
		if (!run_operation(&machine, *machine.at++))
			return false;
	*result = pop(&machine);
	return true;
}
