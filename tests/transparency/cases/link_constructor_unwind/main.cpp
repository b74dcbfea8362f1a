#include <cassert>
#include <cstdio>
#include <cstring>
#include <dlfcn.h>
#include <execinfo.h>

extern "C" bool open_with_frame(const char *path, int flags);
extern "C" bool open_without_frame(const char *path, int flags);

extern "C" void look_back_and_throw()
{
	void *frames[64];
	int count = backtrace(frames, 64);
	Dl_info info;

	for (int i = 0; i < count; i++)
		if (dladdr(frames[i], &info) && info.dli_sname && !strcmp(info.dli_sname, "main"))
			throw 1;
	assert(!"the backtrace reaches main");
}

int main(int argc, char **)
{
	int caught = 0;

	for (int round = 0; round < argc + 1; round++) {
		try {
			(round ? open_with_frame : open_without_frame)(
				round ? "./plugin.so" : "./plugin2.so", RTLD_NOW);
		} catch (int one) {
			caught += one;
		}
	}
	printf("calls dlopen %d\nok\n", caught);
}
