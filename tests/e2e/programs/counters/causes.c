/* causes SCENE: calls the functions of events.h, each under the circumstances of that name. */
#include "events.h"
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <tscprof.h>
#include <unistd.h>

#include "../../../transparency/common/older_systems.h"

#define CALLS 100
#define PAGES 10
#define MANY_CALLS 200000
#define THREADS 300
#define SPIN_NS 2000000
#define DESCRIPTORS 64

static void faults(void)
{
	for (int i = 0; i < CALLS; i++)
		fault_pages(PAGES);
}

static void kernel_faults(void)
{
	for (int i = 0; i < CALLS; i++)
		fault_in_kernel(PAGES);
}

static void sleeps(void)
{
	for (int i = 0; i < 5; i++) {
		doze(2);
		spin(SPIN_NS);
	}
}

static void migrations(void)
{
	for (int i = 0; i < CALLS; i++)
		migrate();
}

static void call_nothing(void)
{
	nothing();
	__asm__ volatile("");
}

static void folds(void)
{
	call_back(call_nothing, MANY_CALLS);
}

static void regions(void)
{
	fault_pages(1);
	for (int i = 0; i < CALLS; i++) {
		TSCPROF_BEGIN("both");
		fault_pages(PAGES);
		fault_pages(PAGES);
		TSCPROF_END("both");
	}
}

static void *fault_once(void *unused)
{
	fault_pages(PAGES);
	return unused;
}

static void run_thread(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, fault_once, NULL) || pthread_join(thread, NULL))
		abort();
}

static void threads(void)
{
	char line[256];
	int mapped = 0;

	for (int i = 0; i < THREADS; i++)
		run_thread();

	FILE *maps = fopen("/proc/self/maps", "re");

	while (maps && fgets(line, sizeof(line), maps))
		mapped += !!strstr(line, "perf_event");
	printf("%d\n", mapped);
	if (maps)
		fclose(maps);
}

static void await(pid_t child)
{
	int status;

	if (waitpid(child, &status, 0) != child || status)
		abort();
}

/* Four times the faults: here, after a fork with and without libc's handlers, and after an exec. */
static void children(void)
{
	faults();
	for (int way = 0; way < 3; way++) {
		pid_t child = way == 1 ? _Fork() : fork();

		if (!child && way == 2)
			execl("/proc/self/exe", "causes", "faults", NULL);
		if (!child) {
			faults();
			_exit(0);
		}
		await(child);
	}
}

/* Every descriptor becomes a pipe whose one byte must still be there at the end. */
static void descriptors(void)
{
	int ends[2];
	char byte = 0;

	faults();
	printf("lowest free: %d\n", open("/dev/null", O_RDONLY));
	closefrom(STDERR_FILENO + 1);
	if (pipe2(ends, O_NONBLOCK) || write(ends[1], "x", 1) != 1)
		abort();
	for (int fd = ends[1] + 1; fd < DESCRIPTORS; fd++)
		dup2(ends[0], fd);
	faults();
	run_thread();
	printf("unread: %zd, lowest free: %d\n", read(ends[0], &byte, 1), dup(0));
}

static void starved(void)
{
	faults();
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0 });
	run_thread();
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = {
#define SCENE(name) { #name, name }
		SCENE(faults),	SCENE(kernel_faults), SCENE(sleeps),  SCENE(migrations),
		SCENE(folds),	SCENE(regions),	      SCENE(threads), SCENE(children),
		SCENE(starved), SCENE(descriptors),
	};

	for (size_t i = 0; argc > 1 && i < sizeof(scenes) / sizeof(*scenes); i++) {
		if (!strcmp(argv[1], scenes[i].name)) {
			scenes[i].play();
			return 0;
		}
	}
	return 2;
}
