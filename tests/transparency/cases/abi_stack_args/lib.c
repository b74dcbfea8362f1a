#include "lib.h"
#include <assert.h>

long many_longs_calls, many_doubles_calls;

long many_longs(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j,
		long k, long l, long m, long n, long o, long p, long q, long r, long s, long t,
		long u, long v, long w, long x)
{
	long got[] = { a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x };
	many_longs_calls++;
	for (int at = 0; at < 24; at++)
		assert(got[at] == a + at);
	return a + x;
}

double many_doubles(double a, double b, double c, double d, double e, double f, double g, double h,
		    double i, double j, double k, double l)
{
	double got[] = { a, b, c, d, e, f, g, h, i, j, k, l };
	many_doubles_calls++;
	for (int at = 0; at < 12; at++)
		assert(got[at] == a + at);
	return a + l;
}
