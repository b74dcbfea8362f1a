#include "lib.h"
#include <assert.h>
#include <stdio.h>

int main(void)
{
	for (int i = 0; i < 1000; i++) {
		lanes halves = halve_lanes((lanes){ i, 1 });

		assert(halves[0] == halve(i) && halves[1] == 0.5);
	}
	printf("calls halve %d\nok\n", halve_calls);
}
