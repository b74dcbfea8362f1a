/* Preloaded, it kills a case's first process during its exit, before the profiler sees the end. */
#include <signal.h>
#include <unistd.h>

__attribute__((destructor)) static void kill_first_process(void)
{
	/* Its parent is timeout(1), which leads the process group. */
	if (getppid() == getpgrp())
		raise(SIGKILL);
}
