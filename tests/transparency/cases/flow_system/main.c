#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

extern long step_calls;
long step(long n);

int main(int argc, char **argv)
{
	char line[64];
	for (long i = 0; i < 500; i++)
		assert(step(i) == i + 1);
	dprintf(1, "calls step %ld\n", step_calls);
	if (argc > 1)
		return strtol(argv[1], NULL, 10);

	int status = system("./main 7");
	assert(WIFEXITED(status) && WEXITSTATUS(status) == 7);

	FILE *output = popen("./main 0 | cat", "r");
	assert(output && fgets(line, sizeof line, output) && pclose(output) == 0);
	printf("%sok\n", line);
}
