#include <cassert>
#include <cstdio>
#include <cstdlib>

extern long apply_calls;
extern "C" int apply(int (*callback)(int), int n);

static int refuse(const void *a, const void *b)
{
	throw *static_cast<const int *>(a) + *static_cast<const int *>(b);
}

static int sort(int n)
{
	int pair[] = { n, 7 };
	std::qsort(pair, 2, sizeof(int), refuse);
	return -1;
}

static int recover(int n)
{
	try {
		return -apply(sort, n);
	} catch (int thrown) {
		return thrown;
	}
}

int main()
{
	for (int i = 0; i < 500; i++)
		assert(apply(recover, i) == i + 8);
	std::printf("calls apply %ld\nok\n", apply_calls);
}
