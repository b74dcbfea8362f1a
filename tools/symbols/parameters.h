/* Where a function's parameters are as it is entered, on x86-64 and aarch64. */
#ifndef TSCPROF_TOOLS_SYMBOLS_PARAMETERS_H
#define TSCPROF_TOOLS_SYMBOLS_PARAMETERS_H

#include "symbols/type.h"

#define PARAMETER_MAX_PIECES 4

/* Some of a parameter's bytes. */
struct piece {
	unsigned bytes;
	unsigned number; /* of its register, among those for such arguments, from 1; 0 for none */
	bool is_float;
};

enum passing {
	PASSED_UNKNOWN,
	PASSED_IN_REGISTERS,
	PASSED_ON_STACK,
};

struct parameter {
	const char *name; /* may be NULL */
	struct type type;
	enum passing passing;
	bool is_indirect; /* What is passed is its address. */
	uint64_t stack_offset;
	struct piece pieces[PARAMETER_MAX_PIECES];
	/* These are set only where the compiler was free to ignore the convention. */
	struct piece usual_register; /* the first that the convention gives it */
	bool may_be_elsewhere;
};

typedef ARRAY(struct parameter) parameter_array;

/* `function` and `entry` are what debug_info_function() found for the symbol. */
void parameters_list(struct binary *binary, const struct code_symbol *symbol, Dwarf_Die *function,
		     Dwarf_Addr entry, parameter_array *parameters);

/* Whether the register of argN may hold something else than the source's signature implies. */
bool parameters_may_have_left(const parameter_array *parameters, unsigned number, bool is_float);

/* Whether LLVM may have dropped a result that no caller uses, or that is a constant. */
bool parameters_may_lack_result(const struct code_symbol *symbol, Dwarf_Die *function);

#endif
