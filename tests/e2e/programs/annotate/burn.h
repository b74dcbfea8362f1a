/* Work is measured in CPU time, so that a loaded machine gives as many samples as an idle one. */
#include <time.h>

#define BURN_MS 60

static inline long cpu_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

#define FOR_MS(ms) for (long end_ = cpu_ms() + (ms); cpu_ms() < end_;)

#define SPIN()                           \
	for (int i = 0; i < 200000; i++) \
	__asm__ volatile("" : "+r"(i))

/* Keeps a function out of line, and apart from others with the same code. */
#if __has_attribute(noipa)
#define APART __attribute__((noipa))
#else
#define APART __attribute__((noinline))
#endif
