/* idle_server REQUESTS CALLS: sleeps, and then serves a request by making that many short calls. */
#include <stdlib.h>
#include <unistd.h>

#define IDLE_US 2000

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;

	long calls = strtol(argv[2], NULL, 10);
	long sum = 0;

	for (long left = strtol(argv[1], NULL, 10); left > 0; left--) {
		usleep(IDLE_US);
		for (long i = 0; i < calls; i++)
			sum += strtol(argv[2], NULL, 10);
	}
	return sum < 0;
}
