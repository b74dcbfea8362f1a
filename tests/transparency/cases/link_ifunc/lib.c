long scale_calls;

static long triple(long n)
{
	scale_calls++;
	return 3 * n;
}

__attribute__((used)) static long (*resolve_scale(void))(long)
{
	return triple;
}

long scale(long n) __attribute__((ifunc("resolve_scale")));
