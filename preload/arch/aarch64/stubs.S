/* One stub per wrapper and one per call site, assembled here so that no code is written. */
#include "arch/aarch64/stubs.h"
#include "arch/layout.h"
#include "arch/aarch64/unwind.inc"

/* A patched slot holds one of these. Any call may lose x16 and x17 on its way. */
	.balign 64
BEGIN arch_wrapper_stubs
	.rept MAX_WRAPPERS
	adr x16, .
	b arch_enter_general
	.endr
END arch_wrapper_stubs

/*
 * Each calls x17 for one site, with the stack just as the caller left it. The caller's return
 * address is in the site's record for good, so no exception, longjmp or coroutine can lose it.
 */
	.balign ARCH_SITE_STUB_BYTES
	.skip ARCH_SITE_STUB_BYTES - 4
	.long sites - . - 4
BEGIN arch_site_stubs
	CFI_RETURN_IN_SITE
	.set index, 0
	.rept TRACE_MAX_SITES
	blr x17
	adr x30, . - 4
	b arch_leave
	.inst index /* As data, each would bring two mapping symbols and triple the library. */
	.set index, index + 1
	.endr
END arch_site_stubs
