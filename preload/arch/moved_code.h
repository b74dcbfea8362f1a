/*
 * Where instructions run once a jump has taken their place. The cells lie within libtscprof.so,
 * whose one unwind rule for them needs no registering with any unwinder or debugger. A cell holds
 * code, then a mark for each byte of the code, then the address from which the marks count.
 */
#ifndef TSCPROF_ARCH_MOVED_CODE_H
#define TSCPROF_ARCH_MOVED_CODE_H

#define MOVED_CELL_BYTES 128
#define MOVED_CODE_BYTES 60
#define MOVED_ORIGIN (2 * MOVED_CODE_BYTES)
#define MOVED_CELLS (1 << 17)

/* A mark is the original instruction's offset, with this bit set while a word has been pushed. */
#define MARK_PUSHED_BIT 7
#define MARK_OFFSET_MASK ((1 << MARK_PUSHED_BIT) - 1)

#ifndef __ASSEMBLER__
/* NULL on a CPU whose instructions are never moved. */
extern char arch_moved_code[] __attribute__((weak, visibility("hidden")));
#endif

#endif
