/* Passes values to the subjects. Each argument is a scene, and a number may follow it after '='. */
#include "subjects.h"
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../../transparency/common/older_systems.h"

#define SLOW_MICROSECONDS 30000

static void files(long count)
{
	(void)count;
	close(open("/dev/null", O_RDONLY));
	assert(open("/no/such", O_RDONLY) == -1 && errno == ENOENT);
	close(open("/dev/null", O_RDONLY));
	assert(!fail_with(EACCES) && errno == EACCES && fail_with(0) && errno == EACCES);
}

static void reads(long count)
{
	const int zeros = open("/dev/zero", O_RDONLY);
	char buffer[count];

	for (long bytes = 0; bytes < count; bytes++)
		assert(read(zeros, buffer, bytes) == bytes);
	assert(read(-1, buffer, 1) == -1);
}

static void floats(long count)
{
	static volatile double half = 0.5;

	(void)count;
	assert(fabs(sin(half) - 0.4794) < 0.001);
	assert(ldexp(half, 3) == 4 && jn(2, half) > 0 && lround(3 * half) == 2);
	assert(scale(3, 0.25, 1.5F) == 2.25 && halve(0.1F) == 0.05F);
}

static void sizes(long count)
{
	for (int size = 0; size < count; size++)
		multiply(&size, &(double){ -1.5 });
	multiply(NULL, NULL);
	assert(many(1, 2, 3, 4, 5, 6, 7, 8, 9, 10) == 55);
}

static void pointers(long count)
{
	static long counters[8];

	(void)count;
	touch(buckets + 0x2a8);
	touch(counters);
	touch(NULL);
	touch((void *)0x1234);
}

static void bad(long count)
{
	const size_t page = getpagesize();
	char *pages =
		mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	(void)count;
	mprotect(pages + page, page, PROT_NONE);
	memset(pages + page - 3, 'x', 3);
	errno = EDOM;
	lookup(pages + page - 3, 0);
	multiply((int *)(pages + page - 2), NULL);
	munmap(pages, page);
	lookup(pages + page - 3, 0);
	lookup((char *)8, 0);
	lookup((char *)-1, 0);
	lookup(NULL, 0);
	assert(errno == EDOM);
}

static void straddling(long count)
{
	const size_t page = getpagesize();
	char *pages = aligned_alloc(page, 2 * page);

	(void)count;
	for (int before = 0; before < 12; before++) {
		for (int bytes = 7; bytes <= 9; bytes++) {
			snprintf(pages + page - before, page, "%.*s", bytes, "123456789");
			lookup(pages + page - before, 0);
		}
	}
	free(pages);
}

static void nasty(long count)
{
	(void)count;
	lookup("=1+1\033[2J\n</script>\xff\"", 0);
}

static void long_keys(long count)
{
	char key[2000] = { 0 };

	memset(key, 'k', sizeof(key) - 1);
	while (count--)
		lookup(key, 0);
}

static void distinct(long count)
{
	static long serial;
	char key[64];

	while (count--) {
		snprintf(key, sizeof(key), "key-%d-%ld", gettid(), serial++);
		lookup(key, 0);
	}
}

static void slow(long count)
{
	while (count--)
		lookup("slow", SLOW_MICROSECONDS);
}

static void slow_among(long count)
{
	distinct(count);
	slow(1);
	distinct(count);
}

static void nested(long count)
{
	around("outer", slow_among, count);
}

static void die(long count)
{
	distinct(count);
	raise(SIGKILL);
}

static void killed(long count)
{
	around("last words", die, count);
}

static void *brief_task(void *unused)
{
	lookup("shared", 0);
	distinct(5);
	touch(buckets + 8);
	return unused;
}

static void *slow_task(void *unused)
{
	lookup("slow", SLOW_MICROSECONDS / 10);
	return unused;
}

static void threads(long count)
{
	for (long i = 0; i < count; i++) {
		pthread_t thread;

		pthread_create(&thread, NULL, i > count / 2 && i % 10 == 0 ? slow_task : brief_task,
			       NULL);
		pthread_join(thread, NULL);
	}
}

static void task(long count)
{
	(void)count;
	brief_task(NULL);
}

static void programs(long count)
{
	while (count--) {
		if (!fork())
			_exit(execl("/proc/self/exe", "passer", "task", NULL));
		wait(NULL);
	}
}

static void on_alarm(int number)
{
	(void)number;
	/* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c) */
	around("in the handler, and long enough for several words", (void (*)(long))distinct, 0);
}

static void signals(long count)
{
	signal(SIGALRM, on_alarm);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 200 }, { 0, 200 } }, NULL);
	while (count--)
		lookup("in the main loop, and as long as the other one is", 0);
	signal(SIGALRM, SIG_IGN);
}

/* Kills the process for asking about a signal mask in any but the three ways that there are. */
static void jail(long count)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_rt_sigprocmask, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
		BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, SIG_SETMASK, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { sizeof(code) / sizeof(*code), code };

	(void)count;
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
		exit(77);
	lookup("constant", 0);
	lookup((char *)0x10000, 0);
}

static void requests(long count)
{
	struct request second = { .length = 7 };
	struct request first = { 1,    { 8080, 1 }, 512,   "/index", { 'P', 'O', 'S', 'T' },
				 0.75, &second,	    { -4 } };

	(void)count;
	handle(2.5, &first, 9);
	by_value(first, 6);
}

static void large(long count)
{
	struct request request = { .serial = -2 };

	(void)count;
	handle(0, &request, SIZE_MAX - 1);
}

#define SCENE(name)         \
	{                   \
#name, name \
	}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(long count);
	} scenes[] = { SCENE(files),	SCENE(floats),	 SCENE(sizes),	    SCENE(pointers),
		       SCENE(bad),	SCENE(nasty),	 SCENE(long_keys),  SCENE(distinct),
		       SCENE(slow),	SCENE(nested),	 SCENE(killed),	    SCENE(threads),
		       SCENE(task),	SCENE(programs), SCENE(signals),    SCENE(jail),
		       SCENE(requests), SCENE(reads),	 SCENE(straddling), SCENE(large) };

	for (int i = 1; i < argc; i++) {
		const char *name = strsep(&argv[i], "=");
		size_t at = 0;

		while (strcmp(scenes[at].name, name) != 0)
			assert(++at < sizeof(scenes) / sizeof(*scenes));
		scenes[at].play(argv[i] ? strtol(argv[i], NULL, 10) : 1);
	}
}
