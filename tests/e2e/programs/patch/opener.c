/* Built for large files, it calls open64 in place of open. */
#include <fcntl.h>

int main(void)
{
	return open("/dev/null", O_RDONLY) < 0;
}
