long other(long x);

static volatile long total;

__attribute__((noinline)) static long helper(long x)
{
	return total += x * x + 77;
}

long other(long x)
{
	return helper(x) + helper(x + 1) + 1;
}
