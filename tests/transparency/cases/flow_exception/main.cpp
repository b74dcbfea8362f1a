#include <cassert>
#include <cstdio>
#include <cstring>
#include <stdexcept>

extern long outer_calls, inner_calls, destroyed;
extern "C" int outer(int n);

int main()
{
	int caught = 0;
	for (int i = 0; i < 1000; i++) {
		try {
			assert(outer(i) == i / 2 + 1 && i % 2 == 0);
		} catch (const std::out_of_range &error) {
			assert(std::strcmp(error.what(), "odd") == 0 && i % 2 == 1);
			caught++;
		}
	}
	assert(caught == 500 && destroyed == 2000);
	std::printf("calls outer %ld\ncalls inner %ld\nok\n", outer_calls, inner_calls);
}
