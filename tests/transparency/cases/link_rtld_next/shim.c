#include <assert.h>
#include <dlfcn.h>

#ifndef DIGIT
#define DIGIT 1
#endif

long compute(long n)
{
	static long (*next)(long);
	if (!next)
		next = dlsym(RTLD_NEXT, "compute");
	assert(next);
	return next(n) * 10 + DIGIT;
}
