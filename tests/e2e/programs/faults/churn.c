/*
 * Usage: churn KIND COUNT [AT-ONCE]
 * Runs COUNT short tasks of one kind, and prints how often they called tick(): at least, and at
 * most. Each calls it TICKS times. One in COSTLY_PERIOD also sleeps inside during(), under another
 * name.
 */
#include "steps.h"
#include "ticks.h"
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define TICKS 10
#define COSTLY_PERIOD 500
#define COSTLY_US 10000
#define MAX_LIFE_US 1500
#define STACK_BYTES 65536
#define SKIP_STATUS 77

static struct {
	long began;
	long entered;
	volatile bool is_late;
} * tally;

static char *self;
static long task_count;
static long at_once;

static void doze(void)
{
	usleep(COSTLY_US);
}

static void work(long task)
{
	char name[16];
	bool is_costly = task % COSTLY_PERIOD == COSTLY_PERIOD / 2;

	snprintf(name, sizeof(name), "%s-%d", is_costly ? "costly" : "cheap", (int)(task % 1000));
	prctl(PR_SET_NAME, name);
	for (int i = 0; i < TICKS / 2; i++) {
		__atomic_add_fetch(&tally->began, 2, __ATOMIC_RELAXED);
		nest(1, &(long){ 0 }, NULL);
		__atomic_add_fetch(&tally->entered, 2, __ATOMIC_RELAXED);
	}
	if (is_costly)
		during(doze);
}

static void *work_in_thread(void *task)
{
	work((long)task);
	return NULL;
}

static int work_and_die(void *task)
{
	work((long)task);
	/* The first process of a namespace ignores its own SIGKILL, but not this. */
	__builtin_trap();
}

static void reap(long task)
{
	if (task + 1 >= at_once)
		assert(wait(NULL) > 0);
}

static void run_thread(long task)
{
	pthread_t thread;

	assert(!pthread_create(&thread, NULL, work_in_thread, (void *)task));
	pthread_join(thread, NULL);
}

static void run_fork(long task)
{
	if (!fork()) {
		work(task);
		_exit(0);
	}
	reap(task);
}

/* Each process does its task, forks the next and ends. The first stays to reap them. */
static void run_chain(long task)
{
	if (task || fork())
		return;
	for (; task < task_count; task++) {
		work(task);
		if (fork())
			break;
	}
	_exit(0);
}

static void run_killed(long task)
{
	if (!fork()) {
		work(task);
		raise(SIGKILL);
	}
	reap(task);
}

static void run_in_chroot(long task)
{
	if (!task && chroot("."))
		exit(SKIP_STATUS);
	run_killed(task);
}

static void run_in_namespace(long task)
{
	static char stack[STACK_BYTES] __attribute__((aligned(16)));

	if (clone(work_and_die, stack + sizeof(stack), CLONE_NEWPID | SIGCHLD, (void *)task) < 0)
		exit(SKIP_STATUS);
	reap(task);
}

static void run_program(long task)
{
	if (!fork()) {
		execl(self, self, "forks", "0", NULL);
		abort();
	}
	reap(task);
}

static void spawn(char *path, long task)
{
	assert(!posix_spawn(NULL, path, NULL, NULL, (char *[]){ path, "forks", "0", NULL },
			    environ));
	reap(task);
}

static void run_spawn(long task)
{
	spawn(self, task);
}

static void run_static(long task)
{
	spawn("./idle", task);
}

static void run_failed_exec(long task)
{
	work(task);
	execl("./absent", "absent", NULL);
}

/* Its process starts threads, and so merges them, until it is killed at a random moment. */
static void run_interrupted(long task)
{
	pid_t child = fork();

	if (!child)
		for (long next = 1;; next += 2)
			run_thread(next);
	usleep(random() % MAX_LIFE_US * (task % 8 + 1));
	kill(child, SIGKILL);
	assert(waitpid(child, NULL, 0) == child);
}

/* A raw clone's child, which nothing announces, makes its first call once its parent is merged. */
static void run_orphan(long task)
{
	if (task) {
		run_fork(task);
		tally->is_late = task + 1 == task_count;
	} else if (!fork()) {
		tick(NULL);
		if (!syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0)) {
			while (!tally->is_late)
				usleep(COSTLY_US);
			tick(NULL);
		}
		_exit(0);
	} else {

		reap(task);
	}
}

static const struct kind {
	const char *name;
	void (*run)(long task);
} kinds[] = {
	{ "threads", run_thread },
	{ "forks", run_fork },
	{ "chain", run_chain },
	{ "killed", run_killed },
	{ "chroot", run_in_chroot },
	{ "namespaces", run_in_namespace },
	{ "programs", run_program },
	{ "spawns", run_spawn },
	{ "static", run_static },
	{ "failed-execs", run_failed_exec },
	{ "interrupted", run_interrupted },
	{ "orphan", run_orphan },
};

int main(int argc, char **argv)
{
	const struct kind *kind = kinds;

	assert(argc >= 3);
	while (strcmp(kind->name, argv[1]) != 0)
		assert(++kind < kinds + sizeof(kinds) / sizeof(*kinds));
	self = argv[0];
	task_count = number(argv[2]);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	at_once = argc > 3 ? number(argv[3]) : 1;
	tally = mmap(NULL, sizeof(*tally), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		     0);
	assert(tally != MAP_FAILED);

	/* This is one of the programs that another churn starts. */
	if (!task_count) {
		work(1);
		return 0;
	}
	for (long task = 0; task < task_count; task++)
		kind->run(task);
	while (wait(NULL) > 0)
		continue;
	printf("%ld %ld\n", tally->entered, tally->began);
	return 0;
}
