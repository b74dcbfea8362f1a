/*
 * tscprof.h: timers for your own code. One header, nothing to link. MIT licence.
 *
 * Regions are rows of the report under libtscprof.so, and an untaken branch without it:
 *	TSCPROF_BEGIN("parse"); ...; TSCPROF_END("parse");	or	TSCPROF_SCOPE("parse");
 * Each of the three has a form that ends in _DYNAMIC, for a name that is chosen at run time.
 *
 * The stopwatch (tscprof_stopwatch_*) and the timer (tscprof_now) need no preload.
 *
 * Define TSCPROF_DISABLE to compile regions out, and TSCPROF_MONOTONIC to run the stopwatch and the
 * timer on clock_gettime. Names that end in `_` are not for direct use.
 */
#ifndef TSCPROF_H
#define TSCPROF_H

/* ---- How the counter is read. The preload's assembly uses these too. ---- */

/* clang-format off */
#if defined(__x86_64__)
/* lfence lets earlier instructions finish, and holds later ones back. Every x86-64 CPU has it. */
#define TSCPROF_FENCE_ lfence
#define TSCPROF_READ_ rdtsc
/* A 32-bit multiply takes 3 cycles on Intel, and on AMD since Zen. */
#define TSCPROF_LINK_ "imul %k0, %k0"
#elif defined(__aarch64__)
#define TSCPROF_FENCE_ isb
#define TSCPROF_READ_ mrs %0, cntvct_el0
/* Multiplies differ from core to core, but an addition takes 1 cycle on all. */
#define TSCPROF_LINK_ "add %0, %0, %0; add %0, %0, %0; add %0, %0, %0"
#endif
/* clang-format on */

#ifndef __ASSEMBLER__

#include <stdint.h>

#define TSCPROF_QUOTE_(...) #__VA_ARGS__
#define TSCPROF_TEXT_(...) TSCPROF_QUOTE_(__VA_ARGS__)
#define TSCPROF_FUNCTION_ static inline __attribute__((__unused__))
#define TSCPROF_INLINE_ TSCPROF_FUNCTION_ __attribute__((__always_inline__))

#ifdef TSCPROF_READ_

/* Dependent work of known length, which relates ticks to core cycles. */
#define TSCPROF_LINK_CYCLES_ 3
#define TSCPROF_CHAIN_(value, links)                                                    \
	__asm__ __volatile__(".rept " TSCPROF_TEXT_(links) "\n" TSCPROF_LINK_ "\n.endr" \
			     : "+r"(value))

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

#endif /* TSCPROF_READ_ */

/* ---- The step of a clock ---- */

#define TSCPROF_STEP_SAMPLES_ 96
/* Some counters add 1 when read twice within a step, so values this close are one value. */
#define TSCPROF_STEP_JITTER_ 2
#define TSCPROF_FINE_GAP_ 6

TSCPROF_FUNCTION_ void tscprof_sort_(uint64_t *values, int count)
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
TSCPROF_FUNCTION_ uint64_t tscprof_advance_(uint64_t (*read)(void), int delay)
{
	uint64_t start = read();
	uint64_t end;

	for (int i = 0; i < delay; i++)
		__asm__ __volatile__("" : "+r"(i));
	while ((end = read()) == start)
		continue;
	return end - start;
}

/* The distance that most of these gaps are, give or take a tick; 0 if they do not agree. */
TSCPROF_FUNCTION_ uint64_t tscprof_common_gap_(uint64_t *gaps, int count)
{
	int agreeing = 0;

	tscprof_sort_(gaps, count);
	for (int i = 0; i < count; i++)
		agreeing += gaps[i] + 1 >= gaps[count / 2] && gaps[i] <= gaps[count / 2] + 1;
	return 8 * agreeing >= 5 * count ? gaps[count / 2] : 0;
}

/* Intervals of many lengths fall into clusters, one step apart. */
TSCPROF_FUNCTION_ uint64_t tscprof_step_(uint64_t (*read)(void))
{
	uint64_t ticks[TSCPROF_STEP_SAMPLES_];
	uint64_t gaps[TSCPROF_STEP_SAMPLES_];
	/* The longest intervals were interrupted. */
	const int sound = TSCPROF_STEP_SAMPLES_ * 7 / 8;
	int gap_count = 0;
	uint64_t last_middle = 0;
	uint64_t any_bits = 0;

	for (int i = 0; i < TSCPROF_STEP_SAMPLES_; i++)
		ticks[i] = tscprof_advance_(read, 4 * i);
	tscprof_sort_(ticks, TSCPROF_STEP_SAMPLES_);
	for (int first = 0, next = 1; next <= sound; next++) {
		any_bits |= ticks[next - 1];
		if (next < sound && ticks[next] - ticks[first] <= TSCPROF_STEP_JITTER_)
			continue;

		uint64_t middle = ticks[(first + next) / 2];

		if (first)
			gaps[gap_count++] = middle - last_middle;
		last_middle = middle;
		first = next;
	}
	if (!gap_count)
		return ticks[0];

	/* A fine clock leaves gaps too, by chance, but they are small or of every size. */
	uint64_t gap = tscprof_common_gap_(gaps, gap_count);

	if (gap > TSCPROF_FINE_GAP_)
		return gap;
	return any_bits % 2 ? 1 : 2;
}

/* ---- What regions and the preload agree on ---- */

struct tscprof_region_ {
	const char *name;
	uint32_t site; /* the preload's own */
};

/* The first `site` of a region that lives on the stack, and whose name lasts for one hook. */
#define TSCPROF_DYNAMIC_SITE_ UINT32_MAX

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

/* The preload itself has no use for the rest, and no floating point. */
#ifndef TSCPROF_IN_PRELOAD_

#include <stdio.h>
#include <time.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The timer. All of it is safe from any thread. ---- */

#define TSCPROF_NS_PER_SECOND_ 1000000000
#define TSCPROF_RATE_WINDOW_NS_ 1000000
#define TSCPROF_ATTEMPTS_ 5

#ifdef CLOCK_MONOTONIC_RAW
#define tscprof_timespec_ timespec
#define tscprof_clock_gettime_ clock_gettime
#define TSCPROF_RAW_CLOCK_ CLOCK_MONOTONIC_RAW
#else
/* Strict ISO C hides these, so they are declared under names of our own. */
struct tscprof_timespec_ {
	long tv_sec, tv_nsec;
};
int tscprof_clock_gettime_(int clock, struct tscprof_timespec_ *now) __asm__("clock_gettime");
#define TSCPROF_RAW_CLOCK_ 4
#endif

TSCPROF_FUNCTION_ uint64_t tscprof_ns_(void)
{
	struct tscprof_timespec_ now = { 0, 0 };

	tscprof_clock_gettime_(TSCPROF_RAW_CLOCK_, &now);
	return (uint64_t)now.tv_sec * TSCPROF_NS_PER_SECOND_ + (uint64_t)now.tv_nsec;
}

#if defined(TSCPROF_READ_) && !defined(TSCPROF_MONOTONIC)
#define TSCPROF_ON_COUNTER_ 1
#define tscprof_start_ tscprof_counter_begin
#define tscprof_stop_ tscprof_counter_end
#else
#define TSCPROF_ON_COUNTER_ 0
#define tscprof_start_ tscprof_ns_
#define tscprof_stop_ tscprof_ns_
#endif

/* The time in ticks, after all earlier code and before all later code. */
TSCPROF_INLINE_ uint64_t tscprof_now(void)
{
	return tscprof_start_();
}

/* 0 if the clock seems to have run backwards, as it can between unsynchronised cores. */
TSCPROF_INLINE_ uint64_t tscprof_difference(uint64_t start, uint64_t end)
{
	return end > start ? end - start : 0;
}

TSCPROF_INLINE_ void tscprof_accumulate(uint64_t *total, uint64_t start, uint64_t end)
{
	*total += tscprof_difference(start, end);
}

struct tscprof_pair_ {
	uint64_t ticks;
	uint64_t ns;
};

/* The narrowest of a few brackets, since the first is cold and any may be interrupted. */
TSCPROF_FUNCTION_ struct tscprof_pair_ tscprof_read_pair_(void)
{
	struct tscprof_pair_ pair = { 0, 0 };
	uint64_t narrowest = UINT64_MAX;

	for (int i = 0; i < TSCPROF_ATTEMPTS_; i++) {
		uint64_t before = tscprof_now();
		uint64_t ns = tscprof_ns_();
		uint64_t width = tscprof_now() - before;

		if (width <= narrowest) {
			narrowest = width;
			pair.ticks = before + width / 2;
			pair.ns = ns;
		}
	}
	return pair;
}

TSCPROF_FUNCTION_ uint64_t tscprof_measure_rate_(void)
{
	struct tscprof_pair_ first = tscprof_read_pair_();
	struct tscprof_pair_ last = first;

	while (last.ns - first.ns < TSCPROF_RATE_WINDOW_NS_)
		last = tscprof_read_pair_();
	return (uint64_t)((double)(last.ticks - first.ticks) * TSCPROF_NS_PER_SECOND_ /
			  (double)(last.ns - first.ns));
}

TSCPROF_FUNCTION_ uint64_t tscprof_measure_step_(void)
{
	return tscprof_step_(tscprof_now);
}

/* Threads that race each measure, and all take the first answer. */
TSCPROF_FUNCTION_ uint64_t tscprof_once_(uint64_t *kept, uint64_t (*measure)(void))
{
	uint64_t known = __atomic_load_n(kept, __ATOMIC_RELAXED);

	if (!known)
		__atomic_compare_exchange_n(kept, &known, measure(), 0, __ATOMIC_RELAXED,
					    __ATOMIC_RELAXED);
	return __atomic_load_n(kept, __ATOMIC_RELAXED);
}

/* One for each executable or library, however many of its files include this header. */
extern struct tscprof_known_ {
	uint64_t counter_rate;
	uint64_t steps[2];
} tscprof_known_ __attribute__((__weak__, __visibility__("hidden")));
struct tscprof_known_ tscprof_known_; /* NOLINT(misc-definitions-in-headers) */

/* The first call takes about a millisecond. */
TSCPROF_FUNCTION_ uint64_t tscprof_ticks_per_second(void)
{
	return TSCPROF_ON_COUNTER_
		       ? tscprof_once_(&tscprof_known_.counter_rate, tscprof_measure_rate_)
		       : TSCPROF_NS_PER_SECOND_;
}

TSCPROF_FUNCTION_ double tscprof_seconds(uint64_t ticks)
{
	return (double)ticks / (double)tscprof_ticks_per_second();
}

/* The ticks by which the clock moves at a time. */
TSCPROF_FUNCTION_ uint64_t tscprof_resolution(void)
{
	return tscprof_once_(&tscprof_known_.steps[TSCPROF_ON_COUNTER_], tscprof_measure_step_);
}

/* ---- The stopwatch. Each belongs to one thread at a time. ---- */

struct tscprof_stopwatch {
	const char *name;
	uint64_t count;
	uint64_t total_ticks;
	uint64_t min_ticks;
	uint64_t first_start_ticks;
	uint64_t start_ticks; /* 0 while it is stopped */
};

/* clang-format off */
#define TSCPROF_STOPWATCH(name) { (name), 0, 0, 0, 0, 0 }
/* clang-format on */

TSCPROF_INLINE_ void tscprof_stopwatch_begin(struct tscprof_stopwatch *watch)
{
	watch->start_ticks = tscprof_start_();
}

/* An end without a begin is not counted, and nor is an interval that ran backwards. */
TSCPROF_INLINE_ void tscprof_stopwatch_end(struct tscprof_stopwatch *watch)
{
	uint64_t end = tscprof_stop_();
	uint64_t start = watch->start_ticks;

	watch->start_ticks = 0;
	if (!start || end < start)
		return;
	if (!watch->count)
		watch->first_start_ticks = start;
	if (!watch->count++ || end - start < watch->min_ticks)
		watch->min_ticks = end - start;
	watch->total_ticks += end - start;
}

/* An empty interval would overstate the stopwatch's cost, part of which overlaps real work. */
#define TSCPROF_SHORT_LINKS_ 20
#define TSCPROF_LONG_LINKS_ 1020
#define TSCPROF_BATCH_ 37
#define TSCPROF_BATCHES_ 31

#ifdef TSCPROF_READ_
#define TSCPROF_UNIT_ "cycles"
#define TSCPROF_WORK_ TSCPROF_CHAIN_
#else
#define TSCPROF_UNIT_ "ns"
#define TSCPROF_LINK_CYCLES_ 0
#define TSCPROF_WORK_(value, links) (void)(value)
#endif

enum tscprof_trial_ {
	TSCPROF_SHORT_,
	TSCPROF_LONG_,
	TSCPROF_WHOLE_,
	TSCPROF_TRIALS_
};

/* The ticks of a batch of each trial: two lengths of work, and the stopwatch seen from outside. */
TSCPROF_FUNCTION_ void tscprof_run_trials_(uint64_t ticks[][TSCPROF_BATCHES_], int batch)
{
	struct tscprof_stopwatch brief = TSCPROF_STOPWATCH("");
	struct tscprof_stopwatch lengthy = TSCPROF_STOPWATCH("");
	uint64_t value = 3;

	/* Keeps them in memory, as a program's own are. */
	__asm__ __volatile__("" : : "r"(&brief), "r"(&lengthy) : "memory");
	for (int i = 0; i < TSCPROF_BATCH_; i++) {
		tscprof_stopwatch_begin(&lengthy);
		TSCPROF_WORK_(value, TSCPROF_LONG_LINKS_);
		tscprof_stopwatch_end(&lengthy);
		/* Intervals must start at every phase of the clock's step. */
		for (int delay = 0; delay < i; delay++)
			TSCPROF_WORK_(value, 1);
		tscprof_stopwatch_begin(&brief);
		TSCPROF_WORK_(value, TSCPROF_SHORT_LINKS_);
		tscprof_stopwatch_end(&brief);
	}
	ticks[TSCPROF_SHORT_][batch] = brief.total_ticks;
	ticks[TSCPROF_LONG_][batch] = lengthy.total_ticks;

	uint64_t start = tscprof_now();

	for (int i = 0; i < TSCPROF_BATCH_; i++) {
		tscprof_stopwatch_begin(&brief);
		TSCPROF_WORK_(value, TSCPROF_SHORT_LINKS_);
		tscprof_stopwatch_end(&brief);
	}
	ticks[TSCPROF_WHOLE_][batch] = tscprof_difference(start, tscprof_now());
}

struct tscprof_costs_ {
	double units_per_tick;
	double inner_ticks; /* what an interval holds of the stopwatch itself */
	double outer_ticks; /* what a begin and an end add to the run */
};

TSCPROF_FUNCTION_ struct tscprof_costs_ tscprof_measure_costs_(void)
{
	uint64_t ticks[TSCPROF_TRIALS_][TSCPROF_BATCHES_];
	double typical[TSCPROF_TRIALS_];

	for (int batch = 0; batch < TSCPROF_BATCHES_; batch++)
		tscprof_run_trials_(ticks, batch);
	for (int trial = 0; trial < TSCPROF_TRIALS_; trial++) {
		uint64_t *median = &ticks[trial][TSCPROF_BATCHES_ / 2];

		tscprof_sort_(ticks[trial], TSCPROF_BATCHES_);
		typical[trial] = (double)*median / TSCPROF_BATCH_;
	}

	double link_ticks = (typical[TSCPROF_LONG_] - typical[TSCPROF_SHORT_]) /
			    (TSCPROF_LONG_LINKS_ - TSCPROF_SHORT_LINKS_);
	struct tscprof_costs_ costs = {
		TSCPROF_LINK_CYCLES_ ? TSCPROF_LINK_CYCLES_ / link_ticks : 1,
		typical[TSCPROF_SHORT_] - TSCPROF_SHORT_LINKS_ * link_ticks,
		typical[TSCPROF_WHOLE_] - TSCPROF_SHORT_LINKS_ * link_ticks,
	};

	return costs;
}

/* In core cycles, or in nanoseconds on a CPU whose counter this header does not know. */
struct tscprof_figures {
	double min;
	double mean;
	double step;	       /* The minimum can be wrong by this much. */
	double excess_percent; /* of the mean over the minimum; 0 if the minimum is 0 */
	double share_percent;  /* of the time since the first begin */
};

/* All less the stopwatch's own cost, which this takes about a millisecond to measure. */
TSCPROF_FUNCTION_ struct tscprof_figures
tscprof_stopwatch_read(const struct tscprof_stopwatch *watch)
{
	struct tscprof_figures figures = { 0, 0, 0, 0, 0 };
	double elapsed = (double)tscprof_difference(watch->first_start_ticks, tscprof_now());
	double count = (double)watch->count;

	if (!watch->count)
		return figures;

	struct tscprof_costs_ costs = tscprof_measure_costs_();
	double min = (double)watch->min_ticks - costs.inner_ticks;
	double total = (double)watch->total_ticks - count * costs.inner_ticks;

	elapsed -= count * costs.outer_ticks;
	figures.step = (double)tscprof_resolution() * costs.units_per_tick;
	if (total > 0) {
		figures.mean = total / count * costs.units_per_tick;
		figures.share_percent = total < elapsed ? 100 * total / elapsed : 100;
	}
	if (min > 0) {
		figures.min = min * costs.units_per_tick;
		figures.excess_percent = 100 * (figures.mean - figures.min) / figures.min;
	}
	return figures;
}

/* Prints one line, and returns what fprintf did. A `~` marks a minimum within two steps of 0. */
TSCPROF_FUNCTION_ int tscprof_stopwatch_print(const struct tscprof_stopwatch *watch, FILE *stream)
{
	struct tscprof_figures figures = tscprof_stopwatch_read(watch);
	const char *name = watch->name ? watch->name : "stopwatch";
	const char *rough = figures.min < 2 * figures.step ? "~" : "";

	if (!watch->count)
		return fprintf(stream, "%s: count 0\n", name);
	return fprintf(stream,
		       "%s: count %llu, min %s%.0f, mean %.1f " TSCPROF_UNIT_
		       ", excess %s%.1f%%, share %.1f%%\n",
		       name, (unsigned long long)watch->count, rough, figures.min, figures.mean,
		       rough, figures.excess_percent, figures.share_percent);
}

/* ---- Regions. Safe from any thread or signal handler. ---- */

#if defined(TSCPROF_DISABLE) || !defined(TSCPROF_READ_)

#define TSCPROF_BEGIN(name) ((void)sizeof(name))
#define TSCPROF_END(name) ((void)sizeof(name))
#define TSCPROF_SCOPE(name) ((void)sizeof(name))
#define TSCPROF_BEGIN_DYNAMIC(name) ((void)sizeof(name))
#define TSCPROF_END_DYNAMIC(name) ((void)sizeof(name))
#define TSCPROF_SCOPE_DYNAMIC(name) ((void)sizeof(name))
#define TSCPROF_PAUSE() ((void)0)
#define TSCPROF_RESUME() ((void)0)

#else

/*
 * The linker keeps one copy of the group. Link-time optimisation may first join many files' copies
 * into one source, hence the .ifndef.
 */
/* clang-format off */
__asm__(".ifndef tscprof_connection_\n"
	".pushsection .data.tscprof, \"awG\", %progbits, tscprof_connection_, comdat\n"
	".weak tscprof_connection_\n"
	".hidden tscprof_connection_\n"
	".type tscprof_connection_, %object\n"
	".size tscprof_connection_, 8\n"
	".balign 8\n"
	"tscprof_connection_: .zero 8\n"
	".popsection\n"
	".pushsection .note.tscprof, \"aG\", %note, tscprof_connection_, comdat\n"
	".balign 4\n"
	".long 8, 4, " TSCPROF_TEXT_(TSCPROF_NOTE_HOOKS_) "\n" /* name bytes, content bytes, type */
	".asciz \"" TSCPROF_NOTE_OWNER_ "\"\n"
	".long tscprof_connection_ - .\n"
	".popsection\n"
	".endif");
/* clang-format on */

extern const struct tscprof_hooks_ *volatile tscprof_connection_
	__attribute__((__visibility__("hidden")));

/*
 * C warns of anything static in an `inline` function, since its copies would differ. Here that does
 * no harm, and only this silences gcc.
 */
#if __INCLUDE_LEVEL__
#pragma GCC system_header
#endif

/* In C++ too, a name that could change at run time does not compile. */
/* clang-format off */
#if defined(__cplusplus)
#define TSCPROF_REGION_(variable, name) \
	constexpr const char *variable##_name = (name); \
	static struct tscprof_region_ variable = { variable##_name, 0 };
#elif defined(__clang__)
#define TSCPROF_REGION_(variable, name) \
	_Pragma("clang diagnostic push") \
	_Pragma("clang diagnostic ignored \"-Wstatic-local-in-inline\"") \
	static struct tscprof_region_ variable = { (name), 0 }; \
	_Pragma("clang diagnostic pop")
#else
#define TSCPROF_REGION_(variable, name) static struct tscprof_region_ variable = { (name), 0 };
#endif
/* clang-format on */

/* The return address is the site, so the call is on the program's own line and is never a jump. */
#define TSCPROF_CALL_(hook, argument)                                                  \
	__extension__({                                                                \
		const struct tscprof_hooks_ *tscprof_connected_ = tscprof_connection_; \
		if (__builtin_expect(!!tscprof_connected_, 0)) {                       \
			tscprof_connected_->hook(argument);                            \
			__asm__ __volatile__("");                                      \
		}                                                                      \
		(void)0;                                                               \
	})

#define TSCPROF_MARK_(hook, name)                    \
	do {                                         \
		TSCPROF_REGION_(tscprof_here_, name) \
		TSCPROF_CALL_(hook, &tscprof_here_); \
	} while (0)

extern inline __attribute__((__gnu_inline__, __always_inline__)) void
tscprof_leave_scope_(struct tscprof_region_ **region)
{
	TSCPROF_CALL_(end, *region);
}

#define TSCPROF_GUARD_(number, begun)                                            \
	struct tscprof_region_ *tscprof_scope_##number                           \
		__attribute__((__cleanup__(tscprof_leave_scope_), __unused__)) = \
			(begun, &tscprof_region_##number)

#define TSCPROF_SCOPE_(name, number)                   \
	TSCPROF_REGION_(tscprof_region_##number, name) \
	TSCPROF_GUARD_(number, TSCPROF_CALL_(begin, &tscprof_region_##number))

#define TSCPROF_DYNAMIC_REGION_(variable) \
	struct tscprof_region_ variable = { NULL, TSCPROF_DYNAMIC_SITE_ };

/* It is one expression, so that the text of a C++ temporary lasts for the call. */
#define TSCPROF_CALL_DYNAMIC_(hook, region, text) \
	((region).name = (text), TSCPROF_CALL_(hook, &(region)), (void)((region).name = NULL))

#define TSCPROF_MARK_DYNAMIC_(hook, name)                         \
	do {                                                      \
		TSCPROF_DYNAMIC_REGION_(tscprof_here_)            \
		TSCPROF_CALL_DYNAMIC_(hook, tscprof_here_, name); \
	} while (0)

#define TSCPROF_SCOPE_DYNAMIC_(name, number)             \
	TSCPROF_DYNAMIC_REGION_(tscprof_region_##number) \
	TSCPROF_GUARD_(number, TSCPROF_CALL_DYNAMIC_(begin, tscprof_region_##number, name))

#define TSCPROF_NUMBERED_(scope, name, number) scope(name, number)

/* The name is a constant string. A scope lasts to the end of the enclosing block. */
#define TSCPROF_BEGIN(name) TSCPROF_MARK_(begin, name)
#define TSCPROF_END(name) TSCPROF_MARK_(end, name)
#define TSCPROF_SCOPE(name) TSCPROF_NUMBERED_(TSCPROF_SCOPE_, name, __COUNTER__)

/* The name is any string. It is evaluated once, and may change or be freed afterwards. */
#define TSCPROF_BEGIN_DYNAMIC(name) TSCPROF_MARK_DYNAMIC_(begin, name)
#define TSCPROF_END_DYNAMIC(name) TSCPROF_MARK_DYNAMIC_(end, name)
#define TSCPROF_SCOPE_DYNAMIC(name) TSCPROF_NUMBERED_(TSCPROF_SCOPE_DYNAMIC_, name, __COUNTER__)

/* These act on the whole run: every thread of every process. */
#define TSCPROF_PAUSE() TSCPROF_CALL_(set_paused, 1)
#define TSCPROF_RESUME() TSCPROF_CALL_(set_paused, 0)

#endif /* regions */

#ifdef __cplusplus
}
#endif

#endif /* TSCPROF_IN_PRELOAD_ */
#endif /* __ASSEMBLER__ */
#endif
