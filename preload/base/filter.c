#include "base/filter.h"
#include <stdbool.h>
#include <string.h>

#define SHIFT_MASK 31

struct machine {
	uint32_t a;
	uint32_t x;
	uint32_t memory[BPF_MEMWORDS];
};

static uint32_t load(const struct machine *machine, struct sock_filter step,
		     const struct seccomp_data *call)
{
	uint32_t word = 0;

	switch (BPF_MODE(step.code)) {
	case BPF_ABS:
		if (step.k <= sizeof(*call) - sizeof(word))
			memcpy(&word, (const char *)call + step.k, sizeof(word));
		return word;
	case BPF_LEN:
		return sizeof(*call);
	case BPF_MEM:
		return machine->memory[step.k % BPF_MEMWORDS];
	default:
		return step.k;
	}
}

static uint32_t compute(unsigned operation, uint32_t a, uint32_t operand)
{
	switch (operation) {
	case BPF_ADD:
		return a + operand;
	case BPF_SUB:
		return a - operand;
	case BPF_MUL:
		return a * operand;
	case BPF_DIV:
		return a / operand;
	case BPF_AND:
		return a & operand;
	case BPF_OR:
		return a | operand;
	case BPF_XOR:
		return a ^ operand;
	case BPF_LSH:
		return a << (operand & SHIFT_MASK);
	case BPF_RSH:
		return a >> (operand & SHIFT_MASK);
	default:
		return -a;
	}
}

static uint32_t jump_distance(struct sock_filter step, uint32_t a, uint32_t operand)
{
	switch (BPF_OP(step.code)) {
	case BPF_JEQ:
		return a == operand ? step.jt : step.jf;
	case BPF_JGT:
		return a > operand ? step.jt : step.jf;
	case BPF_JGE:
		return a >= operand ? step.jt : step.jf;
	case BPF_JSET:
		return a & operand ? step.jt : step.jf;
	default:
		return step.k;
	}
}

uint32_t filter_run(const struct sock_filter *program, size_t count,
		    const struct seccomp_data *call)
{
	struct machine machine = { 0 };

	for (size_t at = 0; at < count; at++) {
		struct sock_filter step = program[at];
		uint32_t operand = BPF_SRC(step.code) == BPF_X ? machine.x : step.k;

		switch (BPF_CLASS(step.code)) {
		case BPF_LD:
			machine.a = load(&machine, step, call);
			break;
		case BPF_LDX:
			machine.x = load(&machine, step, call);
			break;
		case BPF_ST:
			machine.memory[step.k % BPF_MEMWORDS] = machine.a;
			break;
		case BPF_STX:
			machine.memory[step.k % BPF_MEMWORDS] = machine.x;
			break;
		case BPF_ALU:
			if (BPF_OP(step.code) == BPF_DIV && !operand)
				return SECCOMP_RET_KILL;
			machine.a = compute(BPF_OP(step.code), machine.a, operand);
			break;
		case BPF_JMP:
			at += jump_distance(step, machine.a, operand);
			break;
		case BPF_RET:
			return BPF_RVAL(step.code) == BPF_A ? machine.a : step.k;
		default:
			if (BPF_MISCOP(step.code) == BPF_TAX)
				machine.x = machine.a;
			else
				machine.a = machine.x;
		}
	}
	return SECCOMP_RET_KILL;
}
