#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../../common/older_systems.h"

extern long step_calls;
long step(long n);

int main(void)
{
	for (long i = 0; i < 1000; i++)
		assert(step(i) == i + 1);
	closefrom(3);
	assert(memfd_create("own", 0) == 3);
	for (int fd = 4; fd < 1000; fd++)
		assert(dup(3) == fd);

	for (long i = 0; i < 100000; i++)
		assert(step(i) == i + 1);
	for (int fd = 3; fd < 1000; fd++)
		assert(lseek(fd, 0, SEEK_END) == 0);
	printf("calls step %ld\nok\n", step_calls);
}
