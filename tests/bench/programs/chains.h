/*
 * Functions of known length: chains of dependent instructions whose latency is the same on all
 * x86-64 cores of the last ten years. Each is named KIND_CYCLES.
 */
#ifndef TSCPROF_BENCH_CHAINS_H
#define TSCPROF_BENCH_CHAINS_H

#define EACH_LENGTH(X, kind) X(kind, 30) X(kind, 90) X(kind, 300) X(kind, 3000) X(kind, 30000)

/* Calls to `inflight` begin while the caller's own chain is still running. */
#define EACH_CHAIN(X)        \
	EACH_LENGTH(X, imul) \
	EACH_LENGTH(X, add) EACH_LENGTH(X, crc32) EACH_LENGTH(X, mixed) EACH_LENGTH(X, inflight)

/* parent_N makes ten calls of child_M, each on the result of the last. */
#define EACH_FAMILY(X) X(300, 30) X(3000, 300)

/* One link of each chain takes three cycles. */
#define LINK_imul "imul %0, %0\n"
#define LINK_add "add %0, %0\n add %0, %0\n add %0, %0\n"
#define LINK_crc32 "crc32q %0, %0\n"
#define LINK_mixed "rol $7, %0\n not %0\n neg %0\n"
#define LINK_inflight LINK_imul
#define LINK_child LINK_imul

#define RUN_CHAIN(kind, cycles, value) \
	__asm__ volatile(".rept " #cycles " / 3\n" LINK_##kind ".endr" : "+r"(value) : : "cc")

#define DECLARE_CHAIN(kind, cycles) long kind##_##cycles(long value);
#define DECLARE_FAMILY(cycles, child_cycles) \
	DECLARE_CHAIN(parent, cycles) DECLARE_CHAIN(child, child_cycles)
EACH_CHAIN(DECLARE_CHAIN)
EACH_FAMILY(DECLARE_FAMILY)

#endif
