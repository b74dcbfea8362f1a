long apply_calls;

int apply(int (*callback)(int), int n)
{
	apply_calls++;
	return callback(n) + 1;
}
