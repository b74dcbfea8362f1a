/* The shape of the stubs and of the probes' frame, for both C and assembly. */
#ifndef TSCPROF_ARCH_STUBS_H
#define TSCPROF_ARCH_STUBS_H

#define ARCH_FUNCTION_STUB_BYTES 8
#define ARCH_SITE_STUB_BYTES 16
/* A site stub ends with the 32-bit distance from its own start to the site's record. */
#define SITE_STUB_DISTANCE 12

#define FRAME_X18_AND_INDEX 128
#define FRAME_RECORD 144
#define FRAME_BYTES 160

/* In what arch_find_return() found: that code authenticates its return address. */
#define RETURN_IS_SIGNED_BIT 0

#endif
