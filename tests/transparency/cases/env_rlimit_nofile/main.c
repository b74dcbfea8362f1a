#include <sys/resource.h>

#include "../../common/workers.h"

int main(void)
{
	assert(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0, 0 }) == 0);
	work_in_threads();
	work_in_children(fork);
	puts("ok");
}
