/*
 * host moving|staying LOADS CALLS LIBRARY...: loads the libraries in turn, calls each, and unloads
 * it. Prints how many mappings and KiB of data it has gained since the first tenth of the loads.
 */
#include <assert.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define DATA_LABEL "VmData:"
#define LINE_BYTES 4096
#define LIBRARY_PAGES 5

struct usage {
	long mappings;
	long data_kib;
};

static struct usage measure(void)
{
	struct usage usage = { 0 };
	char line[LINE_BYTES];
	FILE *file = fopen("/proc/self/maps", "r");

	while (fgets(line, sizeof(line), file))
		usage.mappings++;
	fclose(file);
	file = fopen("/proc/self/status", "r");
	while (fgets(line, sizeof(line), file))
		if (strncmp(line, DATA_LABEL, strlen(DATA_LABEL)) == 0)
			usage.data_kib = strtol(line + strlen(DATA_LABEL), NULL, 0);
	fclose(file);
	return usage;
}

static void load_and_call(const char *path, long calls)
{
	void *library = dlopen(path, RTLD_LAZY);
	long (*plug)(long) = dlsym(library, "plug");

	assert(plug(calls) == calls);
	dlclose(library);
}

int main(int argc, char **argv)
{
	enum {
		FIRST_LIBRARY = 4
	};
	int moves = strcmp(argv[1], "moving") == 0;
	long loads = strtol(argv[2], NULL, 0);
	struct usage before = { 0 };

	for (long i = 0; i < loads; i++) {
		if (i == loads / 10)
			before = measure();

		load_and_call(argv[FIRST_LIBRARY + i % (argc - FIRST_LIBRARY)],
			      strtol(argv[3], NULL, 0));

		/* This takes its place. Such mappings merge, and are not data. */
		if (moves)
			assert(mmap(NULL, LIBRARY_PAGES * getpagesize(), PROT_NONE,
				    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
	}

	struct usage after = measure();

	printf("%ld %ld\n", after.mappings - before.mappings, after.data_kib - before.data_kib);
}
