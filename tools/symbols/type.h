/* The types of a program's data, from DWARF. */
#ifndef TSCPROF_TOOLS_SYMBOLS_TYPE_H
#define TSCPROF_TOOLS_SYMBOLS_TYPE_H

#include "symbols/debug_info.h"

/* Damaged debug information may make a type contain itself. */
#define TYPE_MAX_DEPTH 32

enum type_kind {
	TYPE_VOID,
	TYPE_INTEGER,
	TYPE_ENUM,
	TYPE_FLOAT,
	TYPE_COMPLEX,
	TYPE_POINTER,
	TYPE_REFERENCE,
	TYPE_STRUCT, /* or a class or a union */
	TYPE_ARRAY,
	TYPE_UNKNOWN, /* This includes vectors, and a struct that no unit defines. */
};

/* Without its typedefs and qualifiers. */
struct type {
	struct binary *binary;
	Dwarf_Die die;
	enum type_kind kind;
	uint64_t bytes;
	bool is_unsigned;
	bool is_character;
	unsigned dimension; /* how many of an array's have been indexed */
};

/* Of a variable, a member or a function's result. */
struct type type_of(struct binary *binary, Dwarf_Die *typed);

/* What a pointer or a reference leads to, or an array's element. */
struct type type_target(struct type type);

/* May be NULL. */
const char *type_name(struct type type);

struct member {
	const char *name; /* NULL for a base class, or an anonymous struct or union */
	struct type type;
	uint64_t first_bit;
	unsigned bit_count; /* 0 unless it is a bit-field */
};

typedef ARRAY(struct member) member_array;

/* Appends those that lie at a fixed place in the struct. */
void type_list_members(struct type type, member_array *members);

/* Whether C++ passes it as a pointer to a copy, since copying or destroying it runs code. */
bool type_stays_in_memory(struct type type);

#endif
