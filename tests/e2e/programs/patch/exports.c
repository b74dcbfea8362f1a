/* With -Bsymbolic, only slots lead to the outer function, and only a direct call to the inner. */
__attribute__((noinline)) long exported_inner(long number)
{
	__asm__ volatile("");
	return number * 5;
}

long exported_outer(long number)
{
	return exported_inner(number) + 1;
}
