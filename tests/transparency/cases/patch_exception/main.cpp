#include <cassert>
#include <cstdio>
#include <stdexcept>

constexpr int ROUNDS = 1000;
static int destroyed;

struct guard {
	~guard()
	{
		destroyed++;
	}
};

extern "C" __attribute__((noinline)) void thrower(int number)
{
	if (number % 2)
		throw std::runtime_error("odd");
}

/* Its call is among its first bytes, and its catch table knows only that place. */
extern "C" __attribute__((noinline)) void cleaner(int number)
{
	guard local;

	thrower(number);
}

extern "C" __attribute__((noinline)) int catcher(int number)
{
	try {
		cleaner(number);
	} catch (const std::runtime_error &) {
		return 1;
	}
	return 0;
}

int main()
{
	int caught = 0;

	for (int i = 0; i < ROUNDS; i++)
		caught += catcher(i);
	assert(caught == ROUNDS / 2 && destroyed == ROUNDS);
	std::printf("calls main 1\ncalls cleaner %d\ncalls catcher %d\nok\n", ROUNDS, ROUNDS);
}
