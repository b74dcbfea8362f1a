long ping_calls, pong_calls;
long pong(long depth);

long ping(long depth)
{
	ping_calls++;
	return depth ? pong(depth - 1) + 1 : 0;
}

long pong(long depth)
{
	pong_calls++;
	return depth ? ping(depth - 1) + 2 : 0;
}
