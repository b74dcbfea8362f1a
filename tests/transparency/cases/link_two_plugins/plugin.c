#ifndef ID
#define ID 1
#endif

long identity_calls;

int identity(void)
{
	identity_calls++;
	return ID;
}

int ask(void)
{
	return 10 * identity();
}
