long outer_calls, inner_calls;

__attribute__((noinline)) int inner(int (*callback)(void))
{
	inner_calls++;
	return callback() + 1;
}

int outer(int (*callback)(void))
{
	outer_calls++;
	return inner(callback) + 1;
}
