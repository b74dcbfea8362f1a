/* Calls getpid() from known places: once directly, and twice through an inlined function. */
#include <unistd.h>

static inline __attribute__((always_inline)) int inlined(void)
{
	return getpid() > 0; /* site: inlined */
}

int main(void)
{
	int found = getpid() > 0; /* site: direct */

	for (volatile int i = 0; i < 2; i++)
		found += inlined();
	return found != 3;
}
