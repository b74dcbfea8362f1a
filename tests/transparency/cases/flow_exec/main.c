#include <assert.h>
#include <errno.h>
#include <stdio.h>

extern long step_calls;
long step(long n);
int replace(const char *path, const char *argument);

int main(int argc, char **argv)
{
	assert(argc == 2);
	int image = argv[1][0] - '0';
	char next[] = { argv[1][0] + 1, 0 };

	if (image < 5)
		assert(replace("./missing", next) == -1 && errno == ENOENT);
	for (long i = 0; i < 100 * image; i++)
		assert(step(i) == i + 1);
	dprintf(1, "calls step %ld\n", step_calls);
	if (image < 5) {
		replace(argv[0], next);
		assert(!"exec failed");
	}
	puts("ok");
}
