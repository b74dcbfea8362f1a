/* Reads lines of a count, a tab and a symbol, and prints each with the name that a report uses. */
#include "symbols/demangle.h"
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
	for (char *count, *symbol; scanf("%ms %ms", &count, &symbol) == 2;) {
		char *name = demangle(symbol);

		printf("%s\t%s\n", count, name);
		free(name);
		free(symbol);
		free(count);
	}
	return 0;
}
