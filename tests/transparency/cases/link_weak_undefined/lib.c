long step_calls;
__attribute__((weak)) long optional_hook(long n);

long step(long n)
{
	step_calls++;
	return optional_hook ? optional_hook(n) : n + 1;
}
