long even_calls, odd_calls;
long odd(long n, long sum);

long even(long n, long sum)
{
	even_calls++;
	return n ? odd(n - 1, sum + 1) : sum;
}

long odd(long n, long sum)
{
	odd_calls++;
	return n ? even(n - 1, sum + 2) : sum;
}
