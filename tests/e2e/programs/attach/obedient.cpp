/* Carries out one order from each line of its input, and answers "done". See `orders` below. */
#include "../annotate/burn.h"
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <tscprof.h>
#include <ucontext.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : (printf("failed: %s\n", #condition), exit(1)))
#define OWN extern "C" APART

static sem_t arrived, released;
static pthread_t helper;
static long (*early_pointer)(long);
static pid_t child;
static int child_orders[2], child_answers[2];

OWN long own_tick(long value)
{
	return value * 3 + 1;
}

static void call(long count)
{
	for (long i = 0; i < count; i++) {
		TSCPROF_BEGIN("round");
		CHECK(getppid() >= 0 && own_tick(i) == i * 3 + 1);
		TSCPROF_END("round");
	}
}

static void start_helper(void (*work)(long), long count)
{
	static void (*job)(long);

	job = work;
	CHECK(!pthread_create(
		&helper, NULL, [](void *count) -> void * { return job((long)count), nullptr; },
		(void *)count));
}

static void join_helper(long)
{
	CHECK(!pthread_join(helper, NULL));
}

static void call_in_thread(long count)
{
	start_helper(call, count);
	join_helper(0);
}

static void call_in_fork(long count)
{
	int status;

	if (!fork())
		call(count), _exit(0);
	CHECK(wait(&status) > 0 && !status);
}

/* With 1 the child is an orphan. Either way it ends with this process. */
static void start_child(long is_orphan)
{
	CHECK(!pipe(child_orders) && !pipe(child_answers));
	if (!fork()) {
		if (is_orphan && fork())
			_exit(0);
		close(child_orders[1]);
		child = getpid();
		for (long count = 0; write(child_answers[1], &child, sizeof(child)) > 0 &&
				     read(child_orders[0], &count, sizeof(count)) > 0;)
			call(count);
		_exit(0);
	}
	CHECK(read(child_answers[0], &child, sizeof(child)) > 0);
	printf("child %d\n", child);
}

static void call_in_child(long count)
{
	CHECK(write(child_orders[1], &count, sizeof(count)) > 0 &&
	      read(child_answers[0], &child, sizeof(child)) > 0);
}

static void open_plugin(long)
{
	void *plugin = dlopen("./libplugin.so", RTLD_LAZY);

	CHECK(plugin && (early_pointer = (long (*)(long))dlsym(plugin, "plugin_work")));
}

static void call_plugin(long count)
{
	while (count--)
		CHECK(early_pointer(20) == 42);
}

/* ---- Calls that stay open ---- */

static void pause_here(void)
{
	sem_post(&arrived);
	while (sem_wait(&released))
		continue;
}

OWN void own_wait(long throws)
{
	pause_here();
	if (throws)
		throw 7;
}

static void wait_in_call(long throws)
{
	try {
		own_wait(throws);
		CHECK(!throws);
	} catch (int value) {
		CHECK(value == 7);
	}
}

static void block(long throws)
{
	start_helper(wait_in_call, throws);
	sem_wait(&arrived);
}

OWN long own_throw(long value)
{
	if (!value)
		throw 7;
	return value;
}

/* Makes calls, and then a tail call. Without any of the first, that one throws. */
OWN long own_resume(long count)
{
	pause_here();
	call(count);
	return count ? own_tick(count) : own_throw(count);
}

static void block_before_calls(long count)
{
	auto work = [](long count) {
		try {
			CHECK(own_resume(count) == count * 3 + 1 && count);
		} catch (int value) {
			CHECK(value == 7 && !count);
		}
	};

	start_helper(work, count);
	sem_wait(&arrived);
}

static void unblock(long)
{
	sem_post(&released);
	join_helper(0);
}

static ucontext_t main_context, coroutine;

OWN long own_yield(long value)
{
	swapcontext(&coroutine, &main_context);
	return value + 1;
}

static void suspend(long)
{
	static char stack[1 << 16];

	getcontext(&coroutine);
	coroutine.uc_stack = { stack, 0, sizeof(stack) };
	coroutine.uc_link = &main_context;
	makecontext(
		&coroutine, [] { CHECK(own_yield(41) == 42), puts("resumed"); }, 0);
	swapcontext(&main_context, &coroutine);
}

static void resume(long)
{
	swapcontext(&main_context, &coroutine);
}

/* ---- A thread within the bytes that a patch takes ---- */

static volatile char may_leave;

/* Its loop begins at its second byte, so a spinning thread is never at its start. */
extern "C" long own_spin(volatile char *flag);
__asm__(".text\n.p2align 4\n.globl own_spin\n.type own_spin, @function\nown_spin:\n"
	".cfi_startproc\n cltq\n1: cmpb $0, (%rdi)\n je 1b\n mov $42, %eax\n ret\n.cfi_endproc\n"
	".size own_spin, . - own_spin\n.p2align 4\n");

static void spin(long in_handler)
{
	may_leave = 0;
	signal(SIGUSR1, [](int) { pause_here(); });
	start_helper([](long) { CHECK(own_spin(&may_leave) == 42); }, 0);
	usleep(100000);
	if (in_handler)
		pthread_kill(helper, SIGUSR1), sem_wait(&arrived);
}

static void stop_spinning(long in_handler)
{
	if (in_handler)
		sem_post(&released);
	usleep(20000);
	may_leave = 1;
	join_helper(0);
	CHECK(own_spin(&may_leave) == 42);
}

/* ---- Locks of libc's, which are held until the next order ---- */

static void lock_loader(long)
{
	start_helper(
		[](long) {
			dl_iterate_phdr(
				[](dl_phdr_info *, size_t, void *) { return pause_here(), 1; },
				NULL);
		},
		0);
	sem_wait(&arrived);
}

/* malloc_stats() writes to stderr with an arena locked. */
static void lock_malloc(long)
{
	static FILE *usual = stderr;
	auto write_slowly = [](void *, const char *, size_t bytes) -> ssize_t {
		if (stderr != usual)
			stderr = usual, pause_here();
		return bytes;
	};

	stderr = fopencookie(NULL, "w", { NULL, write_slowly, NULL, NULL });
	setbuf(stderr, NULL);
	start_helper([](long) { malloc_stats(); }, 0);
	sem_wait(&arrived);
}

/* ---- The rest ---- */

/* The filter fails socketpair with 1, and otherwise kills for one call. */
static void filter(long kind)
{
	const unsigned calls[] = { SYS_acct, SYS_socketpair, SYS_socketpair, SYS_perf_event_open };
	sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, calls[kind], 0, 1),
		BPF_STMT(BPF_RET | BPF_K,
			 kind == 1 ? SECCOMP_RET_ERRNO | 1 : SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	sock_fprog program = { sizeof(steps) / sizeof(*steps), steps };

	CHECK(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
	      !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program));
}

/* A hash of the executable's code and read-only data. Linked with -z now, that has its slots. */
static void show_hash(long)
{
	dl_iterate_phdr(
		[](dl_phdr_info *object, size_t, void *) {
			unsigned long hash = 0;

			for (auto at = object->dlpi_phdr;
			     at < object->dlpi_phdr + object->dlpi_phnum; at++)
				for (size_t i = 0; i < at->p_memsz && (at->p_type == PT_GNU_RELRO ||
								       at->p_flags & PF_X);
				     i++)
					hash = hash * 31 +
					       ((char *)object->dlpi_addr)[at->p_vaddr + i];
			return printf("hash %lx\n", hash);
		},
		NULL);
}

static void use_up_descriptors(long)
{
	while (open("/dev/null", O_RDONLY) >= 0)
		continue;
}

static constexpr struct {
	const char *name;
	void (*carry_out)(long);
} orders[] = {
	{ "call", call },
	{ "thread", call_in_thread },
	{ "fork", call_in_fork },
	{ "forks",
	  [](long count) {
		  while (count--)
			  call_in_fork(2);
	  } },
	{ "start-child", start_child },
	{ "child", call_in_child },
	{ "open", open_plugin },
	{ "plugin", call_plugin },
	{ "block", block },
	{ "block-before-calls", block_before_calls },
	{ "unblock", unblock },
	{ "suspend", suspend },
	{ "resume", resume },
	{ "spin", spin },
	{ "stop-spinning", stop_spinning },
	{ "lock-loader", lock_loader },
	{ "lock-malloc", lock_malloc },
	{ "filter", filter },
	{ "block-under-filter",
	  [](long) {
		  start_helper([](long) { filter(3), pause_here(), call(2); }, 0);
		  sem_wait(&arrived);
	  } },
	{ "dumpable", [](long is_dumpable) { CHECK(!prctl(PR_SET_DUMPABLE, is_dumpable)); } },
	{ "hash", show_hash },
	{ "use-up-descriptors", use_up_descriptors },
	{ "system", [](long) { CHECK(!system("true")); } },
};

int main()
{
	char line[100];

	setlinebuf(stdout);
	sem_init(&arrived, 0, 0);
	sem_init(&released, 0, 0);
	puts("ready");
	while (fgets(line, sizeof(line), stdin)) {
		char *name = strtok(line, " \n");
		long number = strtol(strtok(NULL, "\n") ?: "0", NULL, 10);

		for (auto &order : orders)
			if (!strcmp(name, order.name))
				order.carry_out(number), puts("done");
	}
	CHECK(!ferror(stdin));
	puts("ok");
}
