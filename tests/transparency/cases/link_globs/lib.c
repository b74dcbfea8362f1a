long foo_add_calls, foo_sub_calls;
__thread long foo_bias = 7;

long foo_add(long n)
{
	foo_add_calls++;
	return n + foo_bias;
}

long foo_sub(long n)
{
	foo_sub_calls++;
	return n - foo_bias;
}

long not_foo_add(long n)
{
	return -n;
}
