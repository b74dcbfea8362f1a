long step_calls, prepare_calls;

long step(long n)
{
	step_calls++;
	return n + 1;
}
