long step(long n);

long count_to(long limit)
{
	long n = 0;

	while (n < limit)
		n = step(n);
	return n;
}
