extern long many_longs_calls, many_doubles_calls;

long many_longs(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j,
		long k, long l, long m, long n, long o, long p, long q, long r, long s, long t,
		long u, long v, long w, long x);
double many_doubles(double a, double b, double c, double d, double e, double f, double g, double h,
		    double i, double j, double k, double l);
