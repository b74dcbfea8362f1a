long outer_calls, inner_calls;

long inner(long n)
{
	inner_calls++;
	return 3 * n;
}

long outer(long n)
{
	outer_calls++;
	return inner(n) + 1;
}
