// Functions that are inlined in some places or in all, with and without a region.
#include <cstdio>
#include <tscprof.h>

#define INLINED inline __attribute__((always_inline))

static volatile long total;

namespace db
{
static INLINED void marked(long x)
{
	TSCPROF_SCOPE("marking");
	total = total + x;
}

static INLINED void unmarked(long x)
{
	total = total + 3 * x;
}

static INLINED void partly(long x)
{
	total = total + 5 * x;
}

__attribute__((noinline)) void mixed(long x)
{
	total = total + 7 * x;
}

INLINED void mixed(double x)
{
	total = total + static_cast<long>(x);
}
} // namespace db

int main(int argc, char **)
{
	void (*volatile pointer)(long) = db::partly;

	for (long i = 0; i < 10; i++) {
		db::marked(i);
		db::unmarked(i);
		db::partly(i);
		pointer(i);
		db::mixed(i);
		db::mixed(1.5 * argc);
	}
	return printf("%ld\n", total) < 0;
}
