/* Functions that do next to nothing, so that what a tool adds is all there is to see. */
long leaf(long n)
{
	return n + 1;
}

long descend_odd(long depth);

/* Two functions, because a compiler may bypass the PLT when one calls itself. */
__attribute__((noinline)) long descend_even(long depth)
{
	return depth > 1 ? descend_odd(depth - 1) + 1 : 1;
}

__attribute__((noinline)) long descend_odd(long depth)
{
	return depth > 1 ? descend_even(depth - 1) + 1 : 1;
}
