/* A function reads the return address that was pushed for another, which jumped to it. */
static volatile int passes;

__attribute__((noinline)) void *asks_for_caller(void)
{
	passes++;
	return __builtin_return_address(0);
}

__attribute__((noinline)) void *relays(void)
{
	passes += 2;
	return asks_for_caller();
}

__attribute__((noinline)) void *relays_twice(void)
{
	passes += 3;
	return relays();
}

__attribute__((noinline)) int calls_plainly(void)
{
	return !asks_for_caller();
}

int main(void)
{
	void *(*const volatile ways[])(void) = { asks_for_caller, relays, relays_twice };
	void *volatile first = 0; /* or gcc 10 gives the first round a call of its own */

	/* All three return to one place. */
	for (volatile int i = 0; i < 3; i++) {
		void *place = ways[i]();

		if (first && place != first)
			return 1;
		first = place;
	}
	return calls_plainly();
}
