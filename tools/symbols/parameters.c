/*
 * Optimised code has debug information for its first instruction, which holds even where the
 * compiler has moved the parameters. Other code only says where its prologue will put them, so
 * there the calling convention decides: System V's for x86-64, or the AAPCS64.
 */
#include "symbols/parameters.h"
#include "shared/select/pattern.h"
#include "shared/text/span.h"
#include <elf.h>
#include <limits.h>
#include <sys/param.h>

#define FLOAT_REGISTERS 8
#define PAIR_BYTES (2 * WORD_BYTES)

/* The registers for arguments, by their numbers in DWARF. */
struct convention {
	bool is_arm;
	unsigned integer_count;
	uint8_t integers[8];
	unsigned first_float;
};

static const struct convention x86_64 = { false, 6, { 5, 4, 1, 2, 8, 9 }, 17 };
static const struct convention aarch64 = { true, 8, { 0, 1, 2, 3, 4, 5, 6, 7 }, 64 };

/* What the parameters so far have used up. */
struct assignment {
	const struct convention *convention;
	bool has_struct_rules; /* The language passes structs as C does. */
	bool may_deviate;      /* The compiler was free to ignore the convention. */
	bool is_lost;	       /* Some parameter went who knows where, and so will the rest. */
	unsigned integers;
	unsigned floats;
	uint64_t stack_bytes;
};

/* ---- What the debug information says ---- */

static struct piece piece_in(const struct convention *convention, Dwarf_Word reg, unsigned bytes)
{
	if (reg - convention->first_float < FLOAT_REGISTERS)
		return (struct piece){ bytes, reg - convention->first_float + 1, true };
	for (unsigned i = 0; i < convention->integer_count; i++)
		if (convention->integers[i] == reg)
			return (struct piece){ bytes, i + 1, false };
	return (struct piece){ bytes, 0, false };
}

static Dwarf_Word register_of(const Dwarf_Op *operation)
{
	if (operation->atom >= DW_OP_reg0 && operation->atom <= DW_OP_reg31)
		return operation->atom - DW_OP_reg0;
	return operation->atom == DW_OP_regx ? operation->number : UINT64_MAX;
}

/* Returns false unless some of it is in a register for arguments, or behind one. */
static bool read_location(const struct convention *convention, const Dwarf_Op *operations,
			  size_t count, struct parameter *parameter)
{
	const Dwarf_Op *first = operations;
	struct piece *pieces = parameter->pieces;
	bool is_found = false;

	if (count == 1 && first->atom >= DW_OP_breg0 && first->atom <= DW_OP_breg31) {
		*pieces = piece_in(convention, first->atom - DW_OP_breg0, WORD_BYTES);
		return parameter->is_indirect =
			       pieces->number && !pieces->is_float && !first->number;
	}
	if (count == 1) {
		*pieces = piece_in(convention, register_of(first), parameter->type.bytes);
		return pieces->number;
	}
	for (const Dwarf_Op *at = first;
	     at < operations + count && pieces < parameter->pieces + PARAMETER_MAX_PIECES; at++) {
		if (at->atom == DW_OP_bit_piece)
			break;
		if (at->atom != DW_OP_piece)
			continue;
		*pieces = piece_in(convention, at == first + 1 ? register_of(first) : UINT64_MAX,
				   at->number);
		is_found |= pieces++->number != 0;
		first = at + 1;
	}
	return is_found;
}

/* ---- What the convention says ---- */

/* The scalars that a type is made of. */
struct makeup {
	bool is_odd; /* Its passing is not worked out here. */
	uint64_t alignment;
	unsigned scalars;
	unsigned floats;
	uint64_t float_bytes;  /* of the first, which */
	bool has_other_floats; /* some other may not share */
	bool has_integer[2];   /* in each of the first two words */
	bool has_float[2];
};

static void add_scalar(struct makeup *makeup, uint64_t offset, uint64_t bytes, bool is_float)
{
	makeup->alignment = MAX(makeup->alignment, bytes);
	makeup->scalars++;
	makeup->floats += is_float;
	if (is_float) {
		makeup->float_bytes = makeup->float_bytes ?: bytes;
		makeup->has_other_floats |= makeup->float_bytes != bytes;
	}
	/* Packed fields, long double and __int128 all have rules of their own. */
	makeup->is_odd |= !bytes || bytes > WORD_BYTES || offset % bytes;
	if (offset < PAIR_BYTES)
		(is_float ? makeup->has_float : makeup->has_integer)[offset / WORD_BYTES] = true;
}

/* More elements than this change nothing about how an array is passed. */
#define TELLING_ELEMENTS (PAIR_BYTES + 1)
#define MAX_SCALARS 4096

static void add_type(struct makeup *makeup, struct type type, uint64_t offset, unsigned depth)
{
	AUTO_ARRAY member_array members = { 0 };
	struct type element;

	if (depth == TYPE_MAX_DEPTH || makeup->scalars > MAX_SCALARS)
		type.kind = TYPE_UNKNOWN;
	switch (type.kind) {
	case TYPE_STRUCT:
		type_list_members(type, &members);
		ARRAY_EACH(member, &members) {
			if (member->bit_count)
				add_scalar(makeup, offset + member->first_bit / CHAR_BIT, 1, false);
			else if (!makeup->is_odd)
				add_type(makeup, member->type,
					 offset + member->first_bit / CHAR_BIT, depth + 1);
		}
		makeup->alignment = MAX(makeup->alignment, die_number(&type.die, DW_AT_alignment));
		break;
	case TYPE_ARRAY:
		element = type_target(type);
		for (uint64_t i = 0; i < TELLING_ELEMENTS && i * element.bytes < type.bytes; i++)
			add_type(makeup, element, offset + i * element.bytes, depth + 1);
		break;
	case TYPE_COMPLEX:
		add_scalar(makeup, offset, type.bytes / 2, true);
		add_scalar(makeup, offset + type.bytes / 2, type.bytes / 2, true);
		break;
	case TYPE_VOID:
	case TYPE_UNKNOWN:
		makeup->is_odd = true;
		break;
	default:
		add_scalar(makeup, offset, type.bytes, type.kind == TYPE_FLOAT);
	}
}

/* Sizes the pieces that it has if enough registers are left. Returns how many those are. */
static unsigned cut_into_pieces(bool is_arm, const struct makeup *makeup, uint64_t bytes,
				struct piece *pieces)
{
	unsigned count = 0;

	if (is_arm && makeup->floats && makeup->floats == makeup->scalars &&
	    !makeup->has_other_floats && bytes <= PARAMETER_MAX_PIECES * makeup->float_bytes) {
		while (count < bytes / makeup->float_bytes)
			pieces[count++] = (struct piece){ makeup->float_bytes, .is_float = true };
		return count;
	}
	for (; bytes <= PAIR_BYTES && count * WORD_BYTES < bytes; count++)
		pieces[count] = (struct piece){ WORD_BYTES,
						.is_float = !is_arm && makeup->has_float[count] &&
							    !makeup->has_integer[count] };
	return count;
}

static bool take_registers(struct assignment *used, struct piece *pieces, unsigned count)
{
	struct assignment after = *used;

	for (struct piece *piece = pieces; piece < pieces + count; piece++)
		piece->number = piece->is_float ? ++after.floats : ++after.integers;

	const bool fits = after.integers <= used->convention->integer_count &&
			  after.floats <= FLOAT_REGISTERS;

	if (fits)
		*used = after;
	/* On aarch64 no later parameter gets the registers that were too few for this one. */
	else if (used->convention->is_arm && pieces->is_float)
		used->floats = FLOAT_REGISTERS;
	else if (used->convention->is_arm)
		used->integers = used->convention->integer_count;
	return fits && count;
}

static void assign(struct assignment *used, struct parameter *parameter)
{
	const struct type type = parameter->type;
	const bool is_arm = used->convention->is_arm;
	struct makeup makeup = { 0 };
	unsigned count = 0;

	parameter->is_indirect |= used->has_struct_rules && type_stays_in_memory(type);
	if (!parameter->is_indirect) {
		add_type(&makeup, type, 0, 0);
		used->is_lost |= makeup.is_odd || makeup.alignment > WORD_BYTES ||
				 (type.kind >= TYPE_STRUCT && !used->has_struct_rules);
		/* An empty struct takes no room, except in C++ on aarch64. */
		if (used->is_lost || (!makeup.scalars && !is_arm) || !type.bytes)
			return;
		count = cut_into_pieces(is_arm, &makeup, type.bytes, parameter->pieces);
		parameter->is_indirect = is_arm && !count;
	}
	if (parameter->is_indirect)
		parameter->pieces[count++] = (struct piece){ .bytes = WORD_BYTES };
	if (used->is_lost)
		return;
	parameter->passing = take_registers(used, parameter->pieces, count) ? PASSED_IN_REGISTERS
									    : PASSED_ON_STACK;
	parameter->stack_offset = used->stack_bytes;
	if (parameter->passing == PASSED_ON_STACK)
		used->stack_bytes +=
			parameter->is_indirect ? WORD_BYTES : roundup(type.bytes, WORD_BYTES);
}

/* On x86-64, the address for a result that fits no registers comes before the first argument. */
static void assign_result(struct assignment *used, struct type type)
{
	struct assignment trial = *used;
	struct parameter result = { .type = type };

	if (used->convention->is_arm || type.kind == TYPE_VOID || type.kind == TYPE_FLOAT ||
	    type.kind == TYPE_INTEGER)
		return;
	assign(&trial, &result);
	used->is_lost = trial.is_lost;
	used->integers += result.is_indirect || result.passing == PASSED_ON_STACK;
}

/* ---- Both ---- */

static void list_entries(Dwarf_Die *function, die_array *entries)
{
	DIE_EACH_CHILD(child, function) {
		if (dwarf_tag(&child) == DW_TAG_formal_parameter)
			ARRAY_ADD(entries, child);
		if (dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack)
			DIE_EACH_CHILD(packed, &child)
				ARRAY_ADD(entries, packed);
	}
}

static bool has_struct_rules(Dwarf_Die *unit)
{
	switch (dwarf_srclang(unit)) {
	case DW_LANG_Fortran77:
	case DW_LANG_Fortran90:
	case DW_LANG_Fortran95:
	case DW_LANG_Fortran03:
	case DW_LANG_Fortran08:
	case DW_LANG_Go:
	case DW_LANG_Rust:
		return false;
	default:
		return true;
	}
}

static bool lies_in_frame(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *first;
	size_t count;

	if (dwarf_getlocation(dwarf_attr(die, DW_AT_location, &attribute), &first, &count) ||
	    !count)
		return false;
	return (first->atom == DW_OP_fbreg ||
		(first->atom >= DW_OP_breg0 && first->atom <= DW_OP_breg31)) &&
	       first[count - 1].atom != DW_OP_piece;
}

static const char *producer_of(Dwarf_Die *function)
{
	Dwarf_Attribute attribute;
	Dwarf_Die unit;

	if (!dwarf_diecu(function, &unit, NULL, NULL))
		return "";
	return dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute)) ?: "";
}

static bool is_local_to_llvm(const struct code_symbol *symbol, Dwarf_Die *function)
{
	return !symbol->is_exported && !span_starts_with(span_of(producer_of(function)), "GNU");
}

static bool is_marked_as_changed(Dwarf_Die *function)
{
	return die_number(function, DW_AT_calling_convention) > DW_CC_program;
}

/*
 * gcc renames a function whose parameters it has changed. LLVM does not, and drops whatever a local
 * function leaves unused. It has dropped nothing if every parameter has its place in the frame.
 */
static bool keeps_convention(const struct code_symbol *symbol, Dwarf_Die *function)
{
	AUTO_ARRAY die_array entries = { 0 };

	if (symbol->name[pattern_symbol_bytes(symbol->name)] || is_marked_as_changed(function))
		return false;
	if (!is_local_to_llvm(symbol, function))
		return true;
	list_entries(function, &entries);
	ARRAY_EACH(die, &entries)
		if (!lies_in_frame(die))
			return false;
	/* Only optimised code describes its calls. */
	return entries.count || (!die_flag(function, DW_AT_call_all_calls) &&
				 !die_flag(function, DW_AT_GNU_all_call_sites));
}

static struct parameter find_parameter(struct assignment *used, struct binary *binary,
				       Dwarf_Die *die, Dwarf_Addr entry)
{
	struct parameter assigned = { .name = dwarf_diename(die), .type = type_of(binary, die) };
	struct parameter located = assigned;
	Dwarf_Attribute attribute;
	Dwarf_Op *operations = NULL;
	size_t count = 0;

	if (dwarf_getlocation_addr(dwarf_attr(die, DW_AT_location, &attribute), entry, &operations,
				   &count, 1) < 1)
		count = 0;
	if (read_location(used->convention, operations, count, &located))
		located.passing = PASSED_IN_REGISTERS;
	/* Only its location tells that an argument of Fortran's is passed by its address. */
	assigned.is_indirect =
		located.is_indirect || (count == 2 && operations[1].atom == DW_OP_deref);
	used->is_lost |= !count && !used->has_struct_rules;
	assign(used, &assigned);
	if (used->may_deviate) {
		if (assigned.passing == PASSED_IN_REGISTERS)
			located.usual_register = assigned.pieces[0];
		located.may_be_elsewhere =
			!located.passing || located.pieces->number != assigned.pieces->number;
		return located;
	}
	/* A struct's location may leave out the parts that are not used. */
	return located.passing && (!assigned.passing || located.type.kind != TYPE_STRUCT)
		       ? located
		       : assigned;
}

void parameters_list(struct binary *binary, const struct code_symbol *symbol, Dwarf_Die *function,
		     Dwarf_Addr entry, parameter_array *parameters)
{
	AUTO_ARRAY die_array entries = { 0 };
	Dwarf_Die unit;

	if (!dwarf_diecu(function, &unit, NULL, NULL))
		return;
	list_entries(function, &entries);

	struct assignment used = {
		.convention = binary_machine(binary) == EM_AARCH64 ? &aarch64 : &x86_64,
		.has_struct_rules = has_struct_rules(&unit),
		.may_deviate = !keeps_convention(symbol, function),
	};

	assign_result(&used, type_of(binary, function));
	ARRAY_EACH(die, &entries)
		ARRAY_ADD(parameters, find_parameter(&used, binary, die, entry));
}

/* Parameters keep their order, so one in its place vouches for the registers up to the next. */
bool parameters_may_have_left(const parameter_array *parameters, unsigned number, bool is_float)
{
	bool may_have_left = false;

	ARRAY_EACH(parameter, parameters) {
		const struct piece *usual = &parameter->usual_register;

		if (usual->number && usual->number <= number && usual->is_float == is_float)
			may_have_left = parameter->may_be_elsewhere;
	}
	return may_have_left;
}

/* Each of these was the first with LLVM 15, which marks a function whose result it has dropped. */
static bool marks_changes(const char *producer)
{
	static const struct {
		const char *prefix;
		long version;
	} firsts[] = { { "clang version ", 15 }, { "rustc version 1.", 65 } };

	for (size_t i = 0; i < sizeof(firsts) / sizeof(*firsts); i++) {
		const char *found = strstr(producer, firsts[i].prefix);

		if (found)
			return strtol(found + strlen(firsts[i].prefix), NULL, 10) >=
			       firsts[i].version;
	}
	return false;
}

bool parameters_may_lack_result(const struct code_symbol *symbol, Dwarf_Die *function)
{
	if (!is_local_to_llvm(symbol, function))
		return false;
	return marks_changes(producer_of(function)) ? is_marked_as_changed(function)
						    : !keeps_convention(symbol, function);
}
