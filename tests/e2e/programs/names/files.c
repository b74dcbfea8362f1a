/* With other_file.c, which has a static function of the same name. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#if __has_attribute(noipa)
#define KEPT __attribute__((noipa))
#else
#define KEPT __attribute__((noinline))
#endif

long other(long x);

static inline __attribute__((always_inline)) long leaf(const char *digits)
{
	return (long)strtod(digits, NULL) + 1;
}

KEPT static long helper(const char *digits)
{
	return leaf(digits) * 3;
}

int main(int argc, char **argv)
{
	char bytes[9];
	long sum = 0;

	for (int i = 0; i < 10; i++) {
		int descriptor = open("/dev/null", O_RDONLY);

		sum += read(descriptor, bytes, argc) + helper(argv[0]) + other(i);
		close(descriptor);
	}
	return printf("%ld\n", sum) < 0;
}
