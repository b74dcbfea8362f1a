/* A program for the README's commands: it calls a library and a function of its own. */
#include <stdio.h>
#include <stdlib.h>

#define LINES 1000

static volatile long total;

static __attribute__((noinline)) void parse_line(const char *line)
{
	total += strtol(line, NULL, 10);
}

int main(int argc, char **argv)
{
	for (int i = 0; i < LINES; i++)
		parse_line(argv[argc - 1]);
	return puts("ok") < 0;
}
