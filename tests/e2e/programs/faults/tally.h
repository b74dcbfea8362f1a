/* A victim's own counts, one for each thread. The trace's must lie between the two. */
#ifndef TALLY_H
#define TALLY_H

#include <assert.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#define TALLY_COUNT 8

struct tally {
	long began;
	long entered;
} __attribute__((aligned(128)));

static inline struct tally *tallies_map(const char *path)
{
	const size_t bytes = TALLY_COUNT * sizeof(struct tally);
	int fd = open(path, O_RDWR | O_CREAT, 0600);

	assert(fd >= 0 && ftruncate(fd, bytes) == 0);

	struct tally *tallies = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	assert(tallies != MAP_FAILED && close(fd) == 0);
	return tallies;
}

#endif
