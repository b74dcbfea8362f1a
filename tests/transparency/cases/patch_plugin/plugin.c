long step_calls;

__attribute__((noinline)) static long inner(long number)
{
	__asm__ volatile("");
	return number * 3;
}

/* With -Bsymbolic, its own library calls it directly and the program through a pointer. */
__attribute__((noinline)) long both_routes(long number)
{
	return inner(number) + ++step_calls;
}

__attribute__((constructor)) static void begin(void)
{
	both_routes(step_calls);
}
