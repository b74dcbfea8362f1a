/*
 * Usage: spiking TINY_CALLS LATER_REQUESTS [kill]
 * One request waits for 100 ms, and then makes so many short calls. It lies in the region
 * "request".
 */
#include "service.h"
#include "tscprof.h"
#include <signal.h>
#include <stdlib.h>

#define WAIT_US 100000

static void request(long microseconds, long tiny_calls)
{
	TSCPROF_SCOPE("request");
	handle(microseconds, tiny_calls);
}

int main(int argc, char **argv)
{
	for (int i = 0; i < 100; i++)
		request(0, 2);
	request(WAIT_US, strtol(argv[1], NULL, 10));
	for (long left = strtol(argv[2], NULL, 10); left; left--)
		request(0, 2);
	if (argc > 3)
		raise(SIGKILL);
	return 0;
}
