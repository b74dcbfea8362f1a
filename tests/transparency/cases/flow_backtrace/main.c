#include <assert.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <stdio.h>
#include <string.h>

extern long outer_calls, inner_calls;
int outer(int (*callback)(void));

/* Returns how many of the expected callers appear, in order. */
int look(void)
{
	static const char *const expected[] = { "look", "inner", "outer", "main" };
	void *frames[64];
	int depth = backtrace(frames, 64), found = 0;
	for (int i = 0; i < depth && found < 4; i++) {
		Dl_info info;
		if (dladdr(frames[i], &info) && info.dli_sname)
			found += strcmp(info.dli_sname, expected[found]) == 0;
	}
	return found;
}

int main(void)
{
	for (int i = 0; i < 10; i++)
		assert(outer(look) == 4 + 2);
	printf("calls outer %ld\ncalls inner %ld\nok\n", outer_calls, inner_calls);
}
