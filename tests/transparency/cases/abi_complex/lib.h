#include <complex.h>

/* glibc offers CMPLX to gcc only. */
#define COMPLEX(type, real, imaginary) __builtin_complex((type)(real), (type)(imaginary))

extern long turn_float_calls, turn_double_calls, turn_long_calls;

/* Each multiplies its argument by i. */
float complex turn_float(float complex z);
double complex turn_double(double complex z);
long double complex turn_long(long double complex z);
