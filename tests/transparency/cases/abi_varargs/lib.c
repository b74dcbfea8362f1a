#include <stdarg.h>

long sum_pairs_calls;

/* Sums n * x over the (long n, double x) pairs that follow. */
double sum_pairs(int pairs, ...)
{
	va_list args;
	double sum = 0;
	sum_pairs_calls++;
	va_start(args, pairs);
	while (pairs--) {
		long n = va_arg(args, long);
		sum += n * va_arg(args, double);
	}
	va_end(args);
	return sum;
}
