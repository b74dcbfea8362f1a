/* The shape of the stubs and of the probes' frame, for both C and assembly. */
#ifndef TSCPROF_ARCH_AARCH64_STUBS_H
#define TSCPROF_ARCH_AARCH64_STUBS_H

#define ARCH_WRAPPER_STUB_BYTES (1 << WRAPPER_STUB_BYTES_LOG2)
#define ARCH_SITE_STUB_BYTES (1 << SITE_STUB_BYTES_LOG2)
/* A site's stub ends with the site's number, as a 32-bit word. */
#define SITE_STUB_NUMBER 12

#define WRAPPER_STUB_BYTES_LOG2 3
#define SITE_STUB_BYTES_LOG2 4
#define SITE_BYTES_LOG2 5

#define FRAME_X18_AND_INDEX 128
#define FRAME_RECORD 144
#define FRAME_BYTES 160

/* In what arch_find_return() found: that code authenticates its return address. */
#define RETURN_IS_SIGNED_BIT 0

#endif
