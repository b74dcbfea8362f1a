#include "symbols/type.h"
#include <limits.h>
#include <string.h>

/* ---- Structs that another unit defines ---- */

static bool is_struct(Dwarf_Die *die)
{
	int tag = dwarf_tag(die);

	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static bool have_one_name(Dwarf_Die *left, Dwarf_Die *right)
{
	const char *name = dwarf_diename(left);

	return name && !strcmp(name, dwarf_diename(right) ?: "");
}

/* `scopes` is a declaration, and then what lies around it. */
static bool find_within(Dwarf_Die *parent, Dwarf_Die *scopes, int level, Dwarf_Die *definition)
{
	DIE_EACH_CHILD(child, parent) {
		if ((!is_struct(&child) && dwarf_tag(&child) != DW_TAG_namespace) ||
		    !have_one_name(&child, &scopes[level]))
			continue;
		*definition = child;
		if (level ? find_within(&child, scopes, level - 1, definition)
			  : is_struct(&child) && dwarf_hasattr(&child, DW_AT_byte_size))
			return true;
	}
	return false;
}

/* Units may give one name to different structs. Where their sizes show that, none is chosen. */
static bool find_definition(struct binary *binary, Dwarf_Die *die)
{
	AUTO_FREE Dwarf_Die *scopes = NULL;
	AUTO_ARRAY die_array units = { 0 };
	const int count = dwarf_getscopes_die(die, &scopes);
	bool is_found = false;

	if (count < 2 || count > TYPE_MAX_DEPTH)
		return false;
	debug_info_list_units(binary_debug_info(binary), &units);
	ARRAY_EACH(unit, &units) {
		Dwarf_Die definition;

		if (!find_within(unit, scopes, count - 2, &definition))
			continue;
		if (is_found && dwarf_bytesize(&definition) != dwarf_bytesize(die))
			return false;
		*die = definition;
		is_found = true;
	}
	return is_found;
}

/* ---- Kinds ---- */

static void describe_number(struct type *type)
{
	const Dwarf_Word encoding = die_number(&type->die, DW_AT_encoding);

	type->is_unsigned = encoding != DW_ATE_signed && encoding != DW_ATE_signed_char;
	/* An array of uint8_t is seldom text. */
	type->is_character = !strcmp(type_name(*type) ?: "", "char");
	switch (encoding) {
	case DW_ATE_float:
		type->kind = TYPE_FLOAT;
		break;
	case DW_ATE_complex_float:
		type->kind = TYPE_COMPLEX;
		break;
	case DW_ATE_decimal_float:
		break;
	default:
		type->kind = TYPE_INTEGER;
	}
}

static void describe(struct type *type)
{
	Dwarf_Die *die = &type->die;
	Dwarf_Die base;

	dwarf_aggregate_size(die, &type->bytes);
	switch (dwarf_tag(die)) {
	case DW_TAG_base_type:
		describe_number(type);
		break;
	case DW_TAG_enumeration_type:
		type->kind = TYPE_ENUM;
		type->is_unsigned = die_follow(die, DW_AT_type, &base) &&
				    !dwarf_peel_type(&base, &base) &&
				    die_number(&base, DW_AT_encoding) != DW_ATE_signed &&
				    die_number(&base, DW_AT_encoding) != DW_ATE_signed_char;
		break;
	case DW_TAG_pointer_type:
		type->kind = TYPE_POINTER;
		break;
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		type->kind = TYPE_REFERENCE;
		break;
	case DW_TAG_array_type:
		/* The second is a descriptor, such as Fortran's for an allocatable array. */
		type->kind =
			die_flag(die, DW_AT_GNU_vector) || dwarf_hasattr(die, DW_AT_data_location)
				? TYPE_UNKNOWN
				: TYPE_ARRAY;
		break;
	default:
		type->kind = is_struct(die) ? TYPE_STRUCT : TYPE_UNKNOWN;
	}
}

struct type type_of(struct binary *binary, Dwarf_Die *typed)
{
	struct type type = { .binary = binary, .kind = TYPE_VOID };

	if (!die_follow(typed, DW_AT_type, &type.die) || dwarf_peel_type(&type.die, &type.die))
		return type;
	type.kind = TYPE_UNKNOWN;
	die_follow(&type.die, DW_AT_signature, &type.die);
	if (!is_struct(&type.die) || dwarf_hasattr(&type.die, DW_AT_byte_size) ||
	    find_definition(binary, &type.die))
		describe(&type);
	return type;
}

/* Returns 0 if it is not known, as for a flexible array or one of variable length. */
static uint64_t length_of(Dwarf_Die *range)
{
	Dwarf_Attribute attribute;
	Dwarf_Word last;

	return dwarf_formudata(dwarf_attr(range, DW_AT_upper_bound, &attribute), &last)
		       ? die_number(range, DW_AT_count)
		       : last + 1;
}

struct type type_target(struct type type)
{
	struct type target = type_of(type.binary, &type.die);
	unsigned dimension = 0;

	if (type.kind != TYPE_ARRAY)
		return target;
	/* One entry describes all the dimensions. */
	type.dimension++;
	type.bytes = target.bytes;
	DIE_EACH_CHILD(range, &type.die)
		if (dimension++ >= type.dimension)
			type.bytes *= length_of(&range);
	/* The elements that share a first index do not lie together in Fortran. */
	if (dwarf_arrayorder(&type.die) == DW_ORD_col_major)
		type.kind = TYPE_UNKNOWN;
	return type.dimension < dimension ? type : target;
}

const char *type_name(struct type type)
{
	return type.kind == TYPE_VOID ? NULL : dwarf_diename(&type.die);
}

/* ---- Members ---- */

/* A virtual base's place is an expression, and a static member has none. */
static bool place_member(Dwarf_Die *die, struct member *member)
{
	Dwarf_Attribute attribute;
	Dwarf_Word offset = 0;

	if (die_flag(die, DW_AT_declaration) ||
	    (dwarf_attr(die, DW_AT_data_member_location, &attribute) &&
	     dwarf_formudata(&attribute, &offset)))
		return false;
	member->first_bit = offset * CHAR_BIT + die_number(die, DW_AT_data_bit_offset);
	member->bit_count = die_number(die, DW_AT_bit_size);
	/* The older form counts from the top of the word that holds the bits. */
	if (dwarf_hasattr(die, DW_AT_bit_offset))
		member->first_bit += die_number(die, DW_AT_byte_size) * CHAR_BIT -
				     die_number(die, DW_AT_bit_offset) - member->bit_count;
	return true;
}

void type_list_members(struct type type, member_array *members)
{
	DIE_EACH_CHILD(child, &type.die) {
		struct member member = { .name = dwarf_diename(&child) };
		int tag = dwarf_tag(&child);

		if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
		    !place_member(&child, &member))
			continue;
		member.type = type_of(type.binary, &child);
		ARRAY_ADD(members, member);
	}
}

/* ---- C++ classes. clang says how one is passed; for gcc that follows from its members. ---- */

static bool takes_only_own_class(struct type owner, Dwarf_Die *function)
{
	unsigned count = 0;
	bool is_own = false;

	DIE_EACH_CHILD(child, function) {
		if (dwarf_tag(&child) != DW_TAG_formal_parameter ||
		    die_flag(&child, DW_AT_artificial))
			continue;

		struct type type = type_of(owner.binary, &child);

		count++;
		is_own = type.kind == TYPE_REFERENCE &&
			 !strcmp(type_name(type_target(type)) ?: "", type_name(owner) ?: "");
	}
	return count == 1 && is_own;
}

static bool is_own_copying_or_destroying(struct type owner, Dwarf_Die *function)
{
	const char *name = dwarf_diename(function) ?: "";
	const char *class_name = type_name(owner) ?: "";
	const size_t bytes = strcspn(class_name, "<");

	if (die_flag(function, DW_AT_artificial) || die_flag(function, DW_AT_deleted) ||
	    die_number(function, DW_AT_defaulted) == DW_DEFAULTED_in_class)
		return false;
	return *name == '~' || (strlen(name) == bytes && !strncmp(name, class_name, bytes) &&
				takes_only_own_class(owner, function));
}

static bool stays_in_memory(struct type type, unsigned depth)
{
	if (depth == TYPE_MAX_DEPTH || type.kind != TYPE_STRUCT)
		return depth < TYPE_MAX_DEPTH && type.kind == TYPE_ARRAY &&
		       stays_in_memory(type_target(type), depth + 1);

	const Dwarf_Word convention = die_number(&type.die, DW_AT_calling_convention);
	AUTO_ARRAY member_array members = { 0 };

	if (convention)
		return convention == DW_CC_pass_by_reference;
	DIE_EACH_CHILD(child, &type.die)
		if (die_number(&child, DW_AT_virtuality) ||
		    (dwarf_tag(&child) == DW_TAG_subprogram &&
		     is_own_copying_or_destroying(type, &child)))
			return true;
	type_list_members(type, &members);
	ARRAY_EACH(member, &members)
		if (stays_in_memory(member->type, depth + 1))
			return true;
	return false;
}

bool type_stays_in_memory(struct type type)
{
	return stays_in_memory(type, 0);
}
