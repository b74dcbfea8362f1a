#include "../../common/workers.h"

enum {
	NOBODY = 65534
};

int main(void)
{
	/* Inside a user namespace there may be no other user to become. */
	if (geteuid() == 0 && setgid(NOBODY) == 0)
		assert(setuid(NOBODY) == 0);
	assert(chdir("/") == 0);
	work_in_threads();
	work_in_children(fork);
	puts("ok");
}
