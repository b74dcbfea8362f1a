// With PLUGIN, a library whose constructor throws. Without, the program that loads it.
#include <cstdio>
#include <dlfcn.h>

#ifdef PLUGIN
__attribute__((constructor)) static void refuse()
{
	throw 7;
}
#else
// It has no handlers and saves registers, so its epilogue is the one that the preload borrows.
__attribute__((noinline)) long mix(long value)
{
	return std::printf("%ld\n", value) + value;
}

int main(int argc, char **)
{
	// Through a pointer, since dlopen is declared not to throw.
	void *(*volatile load)(const char *, int) = dlopen;
	long first = mix(argc);
	long second = mix(first);

	try {
		load("./libthrows.so", RTLD_NOW);
	} catch (int number) {
		std::printf("caught %d with %ld and %ld\n", number, first, second);
	}
}
#endif
