long scale(long n);

long scale_and_add(long n)
{
	return scale(n) + 1;
}
