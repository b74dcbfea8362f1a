/* Faults in its first instruction, which a patch moves. */
__attribute__((noinline)) static int first_of(const volatile int *numbers)
{
	return *numbers; /* NOLINT(clang-analyzer-core.NullDereference) */
}

__attribute__((noinline)) static int twice_first(const volatile int *numbers)
{
	return 2 * first_of(numbers);
}

int main(void)
{
	static int *volatile nowhere;

	return twice_first(nowhere) + 1;
}
