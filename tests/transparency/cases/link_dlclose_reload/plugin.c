#ifndef ID
#define ID 1
#endif

static long calls;

int NAME(void)
{
	calls++;
	return ID;
}

/* Returns the calls since the library was loaded, or -1 after a wrong result. */
long repeat(int id)
{
	for (int i = 0; i < 10 * id; i++)
		if (NAME() != id)
			return -1;
	return calls;
}
