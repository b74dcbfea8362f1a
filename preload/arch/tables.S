/*
 * The large tables, at fixed distances from the stubs that use them. The loader would count a
 * writable section against RLIMIT_DATA in full, so this one is not: see base/tables.h.
 */
#include "arch/assembly.inc"
#include "arch/layout.h"

.macro TABLE name, bytes
	.globl \name
	.hidden \name
	.type \name, %object
	.size \name, \bytes
\name:
	.skip \bytes
.endm

	.section .tables, "a", %nobits
	.balign SITE_BYTES
	.globl arch_tables
	.hidden arch_tables
arch_tables:
	TABLE site_origins, (TRACE_MAX_SITES * SITE_ORIGIN_BYTES)
	TABLE sites, (TRACE_MAX_SITES * SITE_BYTES)
	TABLE wrappers, (MAX_WRAPPERS * WRAPPER_BYTES)
