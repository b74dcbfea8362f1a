#include <errno.h>

long exchange_errno_calls;

int exchange_errno(int next)
{
	int previous = errno;
	exchange_errno_calls++;
	errno = next;
	return previous;
}
