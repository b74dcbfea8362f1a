#include <assert.h>
#include <stdio.h>

extern int guarded_calls;
int guarded_tail(void);
void *next_symbol(const char *name);

int main(void)
{
	int parents = 0;

	for (int i = 0; i < 100; i++)
		parents += guarded_tail();
	/* Only a search that starts after the library fails to find its own function. */
	assert(!next_symbol("guarded_tail"));
	printf("calls guarded %d\ncalls guarded_tail %d\ncalls getppid %d\nok\n", guarded_calls,
	       guarded_calls, parents);
}
