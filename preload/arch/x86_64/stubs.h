/* The shape of the stubs, for both C and assembly. */
#ifndef TSCPROF_ARCH_X86_64_STUBS_H
#define TSCPROF_ARCH_X86_64_STUBS_H

#define ARCH_WRAPPER_STUB_BYTES 16
#define ARCH_COUNTDOWN_STUB_BYTES 64
#define ARCH_SITE_STUB_BYTES 32
/* A site stub begins with a fence, which a call that wants none jumps over. */
#define SITE_STUB_FENCE_BYTES 3

/* Bits of arch_leave_mode. With none set, an exit is a fenced read of the counter. */
#define LEAVE_UNFENCED 1
#define LEAVE_GENERAL 2
#define LEAVE_WARY 4

/* What arch_find_return() gives has the frame's size in its top bits. */
#define RETURN_FRAME_SHIFT 48

#endif
