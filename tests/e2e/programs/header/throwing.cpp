#include <tscprof.h>

static void fail()
{
	TSCPROF_SCOPE("scoped");
	TSCPROF_BEGIN("abandoned");
	throw 1;
}

int main()
{
	int caught = 0;

	for (int i = 0; i < 500; i++) {
		TSCPROF_BEGIN("attempt");
		try {
			fail();
		} catch (int one) {
			caught += one;
		}
		TSCPROF_END("attempt");
	}
	return caught != 500;
}
