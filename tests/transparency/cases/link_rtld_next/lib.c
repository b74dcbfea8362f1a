long leaf_calls;

long leaf(long n)
{
	leaf_calls++;
	return n;
}

long compute(long n)
{
	return leaf(n) * 10 + 3;
}
