/* As a library: two nested functions, for a debugger to stop in. */
__attribute__((noinline)) int inner(int n)
{
	return n * 2;
}

int outer(int n)
{
	return inner(n) + 1;
}
