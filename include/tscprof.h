/*
 * tscprof.h: timers for your own code. One header, nothing to link. MIT licence.
 *
 *	TSCPROF_BEGIN("parse"); ...; TSCPROF_END("parse");	or	TSCPROF_SCOPE("parse");
 *
 * Under libtscprof.so a region is a row of the report. Without it, a region is one untaken branch.
 * Define TSCPROF_DISABLE to compile regions out. Names that end in `_` are not for direct use.
 */
#ifndef TSCPROF_H
#define TSCPROF_H

/* ---- How the counter is read. The preload's assembly uses these too. ---- */

/* clang-format off */
#if defined(__x86_64__)
/* lfence lets earlier instructions finish, and holds later ones back. Every x86-64 CPU has it. */
#define TSCPROF_FENCE_ lfence
#define TSCPROF_READ_ rdtsc
#elif defined(__aarch64__)
#define TSCPROF_FENCE_ isb
#define TSCPROF_READ_ mrs %0, cntvct_el0
#else
#error "tscprof.h supports x86-64 and aarch64"
#endif
/* clang-format on */

#ifndef __ASSEMBLER__

#include <stdint.h>

#define TSCPROF_QUOTE_(...) #__VA_ARGS__
#define TSCPROF_TEXT_(...) TSCPROF_QUOTE_(__VA_ARGS__)
#define TSCPROF_INLINE_ static inline __attribute__((always_inline, unused))

TSCPROF_INLINE_ void tscprof_fence_(void)
{
	__asm__ __volatile__(TSCPROF_TEXT_(TSCPROF_FENCE_) : : : "memory");
}

/* The counter, with no order between this read and the code around it. */
TSCPROF_INLINE_ uint64_t tscprof_counter(void)
{
	uint64_t ticks;
#if defined(__x86_64__)
	uint64_t high;

	__asm__ __volatile__(TSCPROF_TEXT_(TSCPROF_READ_) : "=a"(ticks), "=d"(high));
	ticks |= high << 32;
#else
	__asm__ __volatile__(TSCPROF_TEXT_(TSCPROF_READ_) : "=r"(ticks));
#endif
	return ticks;
}

/* The counter once all earlier code has finished: the end of a measurement. */
TSCPROF_INLINE_ uint64_t tscprof_counter_end(void)
{
	tscprof_fence_();
	return tscprof_counter();
}

/* The same, before any later code starts: the beginning of one. */
TSCPROF_INLINE_ uint64_t tscprof_counter_begin(void)
{
	uint64_t ticks = tscprof_counter_end();

	tscprof_fence_();
	return ticks;
}

/* ---- The step of a clock ---- */

#define TSCPROF_STEP_SAMPLES_ 96
/* Some counters add 1 when read twice within a step, so values this close are one value. */
#define TSCPROF_STEP_JITTER_ 2

static inline __attribute__((unused)) void tscprof_sort_(uint64_t *values, int count)
{
	for (int i = 1; i < count; i++) {
		uint64_t value = values[i];
		int at = i;

		for (; at > 0 && values[at - 1] > value; at--)
			values[at] = values[at - 1];
		values[at] = value;
	}
}

/* The ticks from one reading to the first different one that follows a delay. */
static inline __attribute__((unused)) uint64_t tscprof_advance_(uint64_t (*read)(void), int delay)
{
	uint64_t start = read();
	uint64_t end;

	for (int i = 0; i < delay; i++)
		__asm__ __volatile__("" : "+r"(i));
	while ((end = read()) == start)
		continue;
	return end - start;
}

/* Intervals of many lengths fall into clusters, one step apart. */
static inline __attribute__((unused)) uint64_t tscprof_step_(uint64_t (*read)(void))
{
	uint64_t ticks[TSCPROF_STEP_SAMPLES_];
	uint64_t gaps[TSCPROF_STEP_SAMPLES_];
	/* The longest intervals were interrupted. */
	const int sound = TSCPROF_STEP_SAMPLES_ * 7 / 8;
	int gap_count = 0;
	uint64_t gap_sum = 0;
	uint64_t any_bits = 0;

	for (int i = 0; i < TSCPROF_STEP_SAMPLES_; i++)
		ticks[i] = tscprof_advance_(read, 4 * i);
	tscprof_sort_(ticks, TSCPROF_STEP_SAMPLES_);
	for (int i = 1; i < sound; i++) {
		any_bits |= ticks[i];
		if (ticks[i] - ticks[i - 1] > TSCPROF_STEP_JITTER_)
			gap_sum += gaps[gap_count++] = ticks[i] - ticks[i - 1];
	}

	uint64_t range = ticks[sound - 1] - ticks[0];

	if (range <= TSCPROF_STEP_JITTER_)
		return ticks[0];
	/* A fine clock leaves gaps too, by chance, but they are many or small. */
	if (gap_sum < range * 3 / 4 || gap_count > sound / 4)
		return any_bits % 2 ? 1 : 2;
	tscprof_sort_(gaps, gap_count);
	return gaps[gap_count / 2];
}

/* ---- Regions ---- */

struct tscprof_region_ {
	const char *name;
	uint32_t site; /* the preload's own */
};

struct tscprof_hooks_ {
	void (*begin)(struct tscprof_region_ *region);
	void (*end)(struct tscprof_region_ *region);
	void (*set_paused)(int paused);
};

/*
 * Each executable or library has one pointer to the hooks, and an ELF note that tells the preload
 * where it is. Unlike a weak symbol, that works with every linker and without -fPIC.
 */
#define TSCPROF_NOTE_OWNER_ "tscprof"
#define TSCPROF_NOTE_HOOKS_ 1

#endif /* __ASSEMBLER__ */
#endif
