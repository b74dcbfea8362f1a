#include <assert.h>
#include <stdio.h>

extern long open_by_jump_calls, find_next_by_jump_calls;
void *open_by_jump(const char *name);
void *find_next_by_jump(const char *name);

int main(void)
{
	/* Only the program's RUNPATH leads to the plugin, and only after it comes the library. */
	assert(open_by_jump("libplugin.so"));
	assert(find_next_by_jump("open_by_jump"));
	printf("calls open_by_jump %ld\n", open_by_jump_calls);
	printf("calls find_next_by_jump %ld\nok\n", find_next_by_jump_calls);
}
