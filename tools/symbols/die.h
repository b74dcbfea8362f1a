/* Reads the entries of DWARF. */
#ifndef TSCPROF_TOOLS_SYMBOLS_DIE_H
#define TSCPROF_TOOLS_SYMBOLS_DIE_H

#include "base/array.h"
#include <dwarf.h>
#include <elfutils/libdw.h>

typedef ARRAY(Dwarf_Die) die_array;

/* NOLINTBEGIN(bugprone-macro-parentheses): `child` is a name that it declares. */
#define DIE_EACH_CHILD(child, parent)                                                      \
	for (Dwarf_Die child, *child##_more = dwarf_child(parent, &child) ? NULL : &child; \
	     child##_more; child##_more = dwarf_siblingof(&child, &child) ? NULL : &child)
/* NOLINTEND(bugprone-macro-parentheses) */

/* These three also look in the entry that this one completes. */

static inline Dwarf_Word die_number(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number = 0;

	dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number);
	return number;
}

static inline bool die_flag(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	bool flag = false;

	dwarf_formflag(dwarf_attr_integrate(die, name, &attribute), &flag);
	return flag;
}

static inline bool die_follow(Dwarf_Die *die, unsigned name, Dwarf_Die *target)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(die, name, &attribute), target);
}

#endif
