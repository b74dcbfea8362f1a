/*
 * Its one thread sleeps in the call that its argument names, until a child sees standard input end.
 * It says "ok" if the call then returns what it would have without any tracer.
 */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#define DATA_BYTES (4 << 20)

static char data[DATA_BYTES];
static volatile sig_atomic_t signals;
static pthread_mutex_t *mutex;
static int ends[2];

static void count_signal(int number)
{
	(void)number;
	signals++;
}

static bool is_kind(const char *kind, const char *name)
{
	return !strcmp(kind, name);
}

static int wake(const char *kind)
{
	bool is_sound = !pthread_mutex_lock(mutex) && write(ends[1], "", 1) == 1;
	size_t bytes = 0;

	if (is_kind(kind, "recv"))
		is_sound &= write(ends[1], data, DATA_BYTES / 2) > 0;
	is_sound &= read(STDIN_FILENO, data, 1) == 0 && !pthread_mutex_unlock(mutex);
	for (ssize_t got = 1; is_kind(kind, "write") && bytes < DATA_BYTES && got > 0; bytes += got)
		got = read(ends[1], data, DATA_BYTES);
	if (is_kind(kind, "sigsuspend") || is_kind(kind, "sigwaitinfo"))
		return kill(getppid(), SIGUSR1);
	return !is_sound || write(ends[1], data, is_kind(kind, "recv") ? DATA_BYTES / 2 : 1) < 0;
}

static void wait_in_handler(int number)
{
	signals = number && read(ends[0], data, 1) == 1;
}

/* The result is 0 if one byte was read, and the direction flag and the x87 stack were kept. */
static bool sleep_with_full_registers(void)
{
	static unsigned char before[16 * 32];
	static unsigned char after[sizeof(before)];
	const unsigned rounding_up = 0x5f80;
	unsigned control = rounding_up;
	long result = SYS_read;

	for (size_t i = 0; i < sizeof(before); i++)
		before[i] = i % 251 + 1;
	errno = EDOM;
	__asm__ volatile(".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
			 "vmovdqu \\n * 32(%[before]), %%ymm\\n\n.endr\n"
			 "ldmxcsr %[control]\n fldpi\n std\n syscall\n"
			 "lea -128(%%rsp), %%rsp\n pushfq\n pop %%rcx\n lea 128(%%rsp), %%rsp\n"
			 "cld\n bt $10, %%rcx\n sbb $0, %%rax\n"
			 "fldpi\n fucomip\n fstp %%st\n jnp 1f\n dec %%rax\n1: stmxcsr %[control]\n"
			 ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
			 "vmovdqu %%ymm\\n, \\n * 32(%[after])\n.endr\n"
			 : "+a"(result), [control] "+m"(control)
			 : "D"(ends[0]), "S"(data), "d"(1), [before] "r"(before), [after] "r"(after)
			 : "rcx", "r11", "memory", "cc");
	return !result && control == rounding_up && errno == EDOM &&
	       !memcmp(before, after, sizeof(before));
}

static bool sleep_in(const char *kind, const sigset_t *wanted)
{
	struct epoll_event event = { .events = EPOLLIN };
	int events = epoll_create1(0);
	sigset_t none;

	sigemptyset(&none);
	epoll_ctl(events, EPOLL_CTL_ADD, ends[0], &event);
	if (is_kind(kind, "epoll_wait"))
		return epoll_wait(events, &event, 1, -1) == 1;
	if (is_kind(kind, "timeout"))
		return epoll_wait(events, &event, 1, 100000) == 1;
	if (is_kind(kind, "handler"))
		return signal(SIGUSR2, wait_in_handler) != SIG_ERR && !raise(SIGUSR2) && signals;
	if (is_kind(kind, "registers") && __builtin_cpu_supports("avx"))
		return sleep_with_full_registers();
	if (is_kind(kind, "mutex"))
		return !pthread_mutex_lock(mutex);
	if (is_kind(kind, "write"))
		return write(ends[0], data, DATA_BYTES) == DATA_BYTES;
	if (is_kind(kind, "recv"))
		return recv(ends[0], data, DATA_BYTES, MSG_WAITALL) == DATA_BYTES;
	if (is_kind(kind, "sigwaitinfo"))
		return sigwaitinfo(wanted, NULL) == SIGUSR1;
	if (is_kind(kind, "sigsuspend"))
		return sigsuspend(&none) < 0 && errno == EINTR && signals == 1 &&
		       !sigprocmask(SIG_BLOCK, NULL, &none) && sigismember(&none, SIGUSR1) &&
		       !sigismember(&none, SIGUSR2);
	setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){ 1000, 0 },
		   sizeof(struct timeval));
	return read(ends[0], data, 1) == 1;
}

int main(int argc, char **argv)
{
	pthread_mutexattr_t shared;
	sigset_t wanted;

	sigemptyset(&wanted);
	sigaddset(&wanted, SIGUSR1);
	sigprocmask(SIG_BLOCK, &wanted, NULL);
	signal(SIGUSR1, count_signal);
	mutex = mmap(NULL, sizeof(pthread_mutex_t), PROT_READ | PROT_WRITE,
		     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pthread_mutexattr_init(&shared);
	pthread_mutexattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
	pthread_mutex_init(mutex, &shared);
	if (argc != 2 || socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		return 2;
	if (!fork())
		return wake(argv[1]);
	if (read(ends[0], data, 1) != 1)
		return 2;
	if (is_kind(argv[1], "locked") && mlockall(MCL_CURRENT | MCL_FUTURE))
		return 2;
	puts("ready");
	fflush(stdout);
	puts(sleep_in(argv[1], &wanted) ? "ok" : strerror(errno));
}
