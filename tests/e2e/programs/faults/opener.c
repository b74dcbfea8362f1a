/* Usage: opener LIBRARY. Loads it into this namespace, and libticks.so into a new one. */
#include <assert.h>
#include <dlfcn.h>

int main(int argc, char **argv)
{
	assert(argc == 2 && dlopen(argv[1], RTLD_NOW));
	assert(dlmopen(LM_ID_NEWLM, "./libticks.so", RTLD_NOW));
	return 0;
}
