long add_long_calls, negate_calls;

long double add_long(long double a, long double b)
{
	add_long_calls++;
	return a + b;
}

long negate(long n)
{
	negate_calls++;
	return -n;
}
