#include <signal.h>
#include <sys/syscall.h>

#include "../../common/older_systems.h"
#include "../../common/workers.h"

static pid_t fork_by_system_call(void)
{
	return syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
}

int main(void)
{
	work(NULL);
	work_in_children(_Fork);
	work_in_children(fork_by_system_call);
	puts("ok");
}
