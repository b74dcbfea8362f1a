/* Uses all of the header in every kind of function. It is compiled as C and as C++. */
#include "everywhere.h"

extern inline int doubled(int value);

static void ends_last(void)
{
	TSCPROF_BEGIN("last");
	TSCPROF_END("last");
}

int main(void)
{
	struct tscprof_stopwatch watch = TSCPROF_STOPWATCH("watch");
	uint64_t start = tscprof_now();
	uint64_t total = 0;

	TSCPROF_SCOPE(__func__);
	TSCPROF_SCOPE("second");
	TSCPROF_SCOPE_DYNAMIC(watch.name);
	TSCPROF_BEGIN_DYNAMIC(watch.name);
	TSCPROF_END_DYNAMIC(watch.name);
	tscprof_stopwatch_begin(&watch);
	for (int i = 0; i < 3; i++)
		ends_last();
	tscprof_stopwatch_end(&watch);
	TSCPROF_PAUSE();
	ends_last();
	TSCPROF_RESUME();
	tscprof_accumulate(&total, start, tscprof_now());
	if (tscprof_stopwatch_print(&watch, stdout) < 0 || !tscprof_resolution())
		return 1;
	return doubled(1) + elsewhere() == 6 && tscprof_seconds(total) > 0 ? 0 : 1;
}
