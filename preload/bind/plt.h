/*
 * With GLIBC_TUNABLES=glibc.cpu.plt_rewrite, glibc 2.39 and later turn the PLT entries of an object
 * that was linked with `-z mark-plt` into direct jumps, which no longer read their slots.
 */
#ifndef TSCPROF_BIND_PLT_H
#define TSCPROF_BIND_PLT_H

#include "elf/object.h"

/* Makes such entries read their slots again. Under LOCK_BINDING, before any slot is changed. */
void plt_repair(const struct object *object);

#endif
