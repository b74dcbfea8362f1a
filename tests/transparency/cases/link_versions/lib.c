long scale_calls;

__asm__(".symver scale_old, scale@V1");
__asm__(".symver scale_new, scale@@V2");

long scale_old(long n)
{
	scale_calls++;
	return 2 * n;
}

long scale_new(long n)
{
	scale_calls++;
	return 3 * n;
}
