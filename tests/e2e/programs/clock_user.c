/* Usage: clock_user CALLS. Reads the kernel's clocks, then sleeps for 20 ms. */
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct timespec precise;
	struct timeval rough;

	for (long calls = argc > 1 ? strtol(argv[1], NULL, 10) : 0; calls > 0; calls--)
		if (clock_gettime(CLOCK_MONOTONIC, &precise) || gettimeofday(&rough, NULL))
			return 1;
	return usleep(20000);
}
