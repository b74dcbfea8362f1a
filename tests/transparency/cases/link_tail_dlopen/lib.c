#include <dlfcn.h>

long open_by_jump_calls, find_next_by_jump_calls;

void *open_by_jump(const char *name)
{
	open_by_jump_calls++;
	return dlopen(name, RTLD_NOW);
}

void *find_next_by_jump(const char *name)
{
	find_next_by_jump_calls++;
	return dlsym(RTLD_NEXT, name);
}
