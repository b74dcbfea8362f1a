#include <assert.h>
#include <stdio.h>

extern long open_plugin_calls, dlopen_calls;
int open_plugin(const char *name);

int main(void)
{
	assert(open_plugin("libone.so") == 1);
	assert(open_plugin("$ORIGIN/extra/libtwo.so") == 2);
	printf("calls open_plugin %ld\ncalls dlopen %ld\nok\n", open_plugin_calls, dlopen_calls);
}
