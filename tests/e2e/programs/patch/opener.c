/* glibc's headers turn each of these calls into one to a variant. */
#include <fcntl.h>
#include <libgen.h>
#include <setjmp.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	sigjmp_buf place;
	char letter;

	if (sigsetjmp(place, 0) || sscanf(basename(argv[0]), "%c", &letter) != argc)
		return 1;
	return open("/dev/null", O_RDONLY) < 0;
}
