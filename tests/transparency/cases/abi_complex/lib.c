#include "lib.h"

long turn_float_calls, turn_double_calls, turn_long_calls;

float complex turn_float(float complex z)
{
	turn_float_calls++;
	return COMPLEX(float, -cimagf(z), crealf(z));
}

double complex turn_double(double complex z)
{
	turn_double_calls++;
	return COMPLEX(double, -cimag(z), creal(z));
}

long double complex turn_long(long double complex z)
{
	turn_long_calls++;
	return COMPLEX(long double, -cimagl(z), creall(z));
}
