#include "lib.h"
#include <assert.h>
#include <stdio.h>

int main(void)
{
	for (int i = 0; i < 1000; i++) {
		assert(turn_float(COMPLEX(float, i, 0.5f)) == COMPLEX(float, -0.5f, i));
		assert(turn_double(COMPLEX(double, i, 0.1)) == COMPLEX(double, -0.1, i));
		assert(turn_long(COMPLEX(long double, 0x1p63L + i, 0.1L)) ==
		       COMPLEX(long double, -0.1L, 0x1p63L + i));
	}
	printf("calls turn_float %ld\n", turn_float_calls);
	printf("calls turn_double %ld\n", turn_double_calls);
	printf("calls turn_long %ld\nok\n", turn_long_calls);
}
