/* Built under several names, which -DINNER and -DOUTER give. All builds have the same layout. */
#include <string.h>

#ifndef INNER
#define INNER inner
#define OUTER outer
#endif

#define KEEP_FRAME() __asm__ volatile("")

static __attribute__((noinline)) long INNER(const char *text)
{
	long number = strverscmp(text, "0") > 0;

	KEEP_FRAME();
	return number;
}

static __attribute__((noinline)) long OUTER(const char *text)
{
	long number = INNER(text);

	KEEP_FRAME();
	return number;
}

long plug(long calls)
{
	long sum = 0;

	while (calls--) {
		sum += OUTER("1");
		__asm__ volatile("" ::: "memory");
	}
	return sum;
}
