long step_calls;

long step(long n)
{
	step_calls++;
	return n + 1;
}

long (*step_address(void))(long)
{
	return step;
}

long (*const *library_table(void))(long)
{
	static long (*const table[])(long) = { step };
	return table;
}
