/* For each number on its input, calls getppid() that often and then echoes the number. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(void)
{
	for (char line[32]; fgets(line, sizeof(line), stdin);) {
		for (long left = strtol(line, NULL, 10); left > 0; left--)
			getppid();
		fputs(line, stdout);
		fflush(stdout);
	}
	return 0;
}
