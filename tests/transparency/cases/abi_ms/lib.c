long mix_calls;

__attribute__((ms_abi)) double mix(long a, double b, long c, double d, long e, double f)
{
	mix_calls++;
	return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f;
}
