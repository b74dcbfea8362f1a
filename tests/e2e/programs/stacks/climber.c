/* Reaches summit() in the way that its first argument names. */
#include "summit.h"
#include <alloca.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(*(array)))
#define STACK_BYTES (256 << 10)

static long count;
static uint64_t random_state;

static uint64_t next_random(void)
{
	random_state = random_state * 6364136223846793005ULL + 1442695040888963407ULL;
	return random_state >> 33;
}

/* ---- Plain callers ---- */

FRAME void allocate(long size)
{
	summit(size);
	STAY();
}

static inline __attribute__((always_inline)) void inlined(void)
{
	allocate(1000); /* the inlined call */
}

FRAME void seldom(void)
{
	inlined();
	STAY();
}

FRAME void often(void)
{
	allocate(10);
	STAY();
}

FRAME void *plain(void *unused)
{
	for (int i = 0; i < 30; i++) {
		often();
		if (i % 10 == 0)
			seldom();
	}
	return unused;
}

FRAME void leaping(void)
{
	leap(1);
	STAY();
}

FRAME void vaulting(void)
{
	vault(1000);
	vault(-1);
	STAY();
}

FRAME void stubs(void)
{
	relay(often);
	relay(leaping);
	STAY();
}

FRAME void descend(long levels)
{
	if (levels)
		descend(levels - 1);
	else
		summit(1);
	STAY();
}

/* ---- A random walk over frames of every shape, which prints each stack as it is folded ---- */

#define MOST_LEVELS 70

static char trail[MOST_LEVELS * sizeof(";realigned")];
static bool is_quiet;

static void wander(size_t length, int level);

#define WANDERER(name, preparation)                                           \
	FRAME void name(size_t length, int level)                             \
	{                                                                     \
		preparation;                                                  \
		wander(stpcpy(trail + length, ";" #name) - trail, level + 1); \
		STAY();                                                       \
	}

#define USE(pointer) __asm__ volatile("" ::"r"(pointer) : "memory")

WANDERER(small, STAY())
WANDERER(twin, __asm__ volatile("nop"))
WANDERER(large, char room[5000]; USE(room))
WANDERER(varying, USE(alloca(1 + next_random() % 64)))
WANDERER(realigned, _Alignas(128) char room[8]; USE(room); USE(alloca(1 + next_random() % 64)))

static FRAME void wander(size_t length, int level)
{
	static void (*const ways[])(size_t, int) = { small, twin, large, varying, realigned };

	while (count > 0 && (!level || next_random() % MOST_LEVELS >= 30 + (unsigned)level / 4)) {
		if (level < MOST_LEVELS && next_random() % 4) {
			ways[next_random() % COUNT_OF(ways)](length, level);
			continue;
		}
		count--;
		summit(1);
		if (!is_quiet)
			printf("main%.*s;summit\n", (int)length, trail);
	}
}

/* ---- Signals ---- */

static volatile long handled;

FRAME void handler(int number)
{
	/* A late one could land in the PLT on the way out, which has no unwind rules on aarch64. */
	if (number == SIGALRM && handled == count)
		return;
	summit(number);
	handled++;
}

static void handle(int number, int flags)
{
	sigaction(number, &(struct sigaction){ .sa_handler = handler, .sa_flags = flags }, NULL);
}

FRAME void interrupted(void)
{
	raise(SIGUSR1);
	raise(SIGUSR2);
	STAY();
}

FRAME void signals(void)
{
	sigaltstack(&(stack_t){ .ss_sp = malloc(STACK_BYTES), .ss_size = STACK_BYTES }, NULL);
	handle(SIGUSR1, 0);
	handle(SIGUSR2, SA_ONSTACK);
	interrupted();
	STAY();
}

/* Signals come at any instruction, and so within the walks too. */
FRAME void storm(void)
{
	long rounds = 0;

	handle(SIGALRM, 0);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 100 }, { 0, 100 } }, NULL);
	for (; handled < count; rounds++)
		plain(NULL);
	signal(SIGALRM, SIG_IGN);
	printf("%ld %ld %ld\n", 30 * rounds, 3 * rounds, handled);
}

/* ---- Code that comes and goes ---- */

FRAME void visit_plugin(const char *path)
{
	void *plugin = dlopen(path, RTLD_NOW);

	((void (*)(void))dlsym(plugin, "enter_plugin"))();
	dlclose(plugin);
}

/* It keeps a frame pointer, and calls its argument. */
#ifdef __x86_64__
static const uint8_t generated_code[] = { 0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3 };
#else
static const uint32_t generated_code[] = { 0xa9bf7bfd, 0x910003fd, 0xd63f0000, 0xa8c17bfd,
					   0xd65f03c0 };
#endif

FRAME void generating(void)
{
	char *code = mmap(NULL, sizeof(generated_code), PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	memcpy(code, generated_code, sizeof(generated_code));
	__builtin___clear_cache(code, code + sizeof(generated_code));
	((void (*)(void (*)(void)))code)(often);
	printf("%d %lx\n", getpid(), (uintptr_t)code);
}

/* ---- Damaged and foreign stacks ---- */

static uintptr_t *damage_end;
static char *forbidden;

static uintptr_t junk(const uintptr_t *words, size_t word_count)
{
	const uintptr_t choices[] = {
		0,
		next_random() << 32 ^ next_random(),
		words[next_random() % word_count],
		words[next_random() % word_count] + next_random() % 64,
		(uintptr_t)(damage_end - next_random() % word_count),
		(uintptr_t)forbidden + next_random() % 64 - 32,
		(uintptr_t)small + next_random() % 2048,
		(uintptr_t)printf + next_random() % 400000,
		(uintptr_t)&count,
		-next_random() % 64,
	};

	return choices[next_random() % COUNT_OF(choices)];
}

/* Overwrites its callers' frames for the length of a call. */
static FRAME void damage(uintptr_t *start)
{
	static uintptr_t saved[STACK_BYTES / sizeof(uintptr_t)];
	const size_t word_count = damage_end - start;

	memcpy(saved, start, word_count * sizeof(*saved));
	for (uint64_t spoiled = next_random() % word_count; spoiled--;)
		start[next_random() % word_count] = junk(saved, word_count);
	summit(1);
	nap(0);
	memcpy(start, saved, word_count * sizeof(*saved));
}

static FRAME void approach_damage(int levels)
{
	uintptr_t *lowest = alloca(sizeof(*lowest) * (1 + next_random() % 4));

	if (levels)
		approach_damage(levels - 1);
	else
		damage(lowest);
	USE(lowest);
}

static FRAME void damage_often(void)
{
	uintptr_t highest = 0;

	damage_end = &highest;
	for (long i = 0; i < count; i++)
		approach_damage((int)(next_random() % 8));
	damage_end = NULL;
}

/* The stack lies between two pages that cannot be read, and is gone afterwards. */
static void run_on_foreign_stack(void (*work)(void))
{
	const size_t page = getpagesize();
	char *memory =
		mmap(NULL, STACK_BYTES + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	ucontext_t own, other;

	mprotect(memory + page, STACK_BYTES, PROT_READ | PROT_WRITE);
	forbidden = memory + page + STACK_BYTES;
	getcontext(&other);
	other.uc_stack = (stack_t){ .ss_sp = memory + page, .ss_size = STACK_BYTES };
	other.uc_link = &own;
	makecontext(&other, work, 0);
	swapcontext(&own, &other);
	munmap(memory, STACK_BYTES + 2 * page);
}

/* ---- Spikes ---- */

FRAME void usual(void)
{
	nap(0);
	STAY();
}

FRAME void unlucky(void)
{
	nap(300000);
	STAY();
}

FRAME void *spike(void *unused)
{
	for (long i = 0; i < count; i++)
		(i == count / 2 ? unlucky : usual)();
	return unused;
}

/* ---- Threads and processes ---- */

FRAME void threads(void *(*work)(void *))
{
	pthread_t thread;

	pthread_create(&thread, NULL, work, NULL);
	pthread_join(thread, NULL);
}

FRAME void forks(bool is_unlucky)
{
	if (!fork()) {
		plain(NULL);
		(is_unlucky ? unlucky : usual)();
		_exit(0);
	}
	wait(NULL);
}

FRAME void obey(void)
{
	char order[100];

	puts("ready");
	for (fflush(stdout); fgets(order, sizeof(order), stdin); fflush(stdout)) {
		plain(NULL);
		unlucky();
		puts("done");
	}
	puts("ok");
}

#define SCENE(name) if (!strcmp(argv[1], name))

int main(int argc, char **argv)
{
	count = argc > 2 ? strtol(argv[2], NULL, 10) : 1;
	random_state = argc > 3 ? strtol(argv[3], NULL, 10) : 1;
	is_quiet = argc > 4;
	SCENE("plain") plain(NULL);
	SCENE("stubs") stubs();
	SCENE("jumps") vaulting();
	SCENE("deep") descend(count);
	SCENE("wander") wander(0, 0);
	SCENE("signals") signals();
	SCENE("storm") storm();
	SCENE("generated") generating();
	SCENE("coroutine") run_on_foreign_stack(often);
	SCENE("spike") spike(NULL);
	SCENE("obey") obey();
	for (long i = 0; i < count; i++) {
		SCENE("threads") threads(plain);
		SCENE("forks") i ? forks(false) : often();
		SCENE("late") forks(i == count - 1);
		SCENE("plugins") visit_plugin(i % 2 ? "./libsecond.so" : "./libfirst.so");
	}
	SCENE("damage")
	{
		run_on_foreign_stack(damage_often);
		damage_often();
		often();
	}
	SCENE("killed")
	{
		plain(NULL);
		unlucky();
		raise(SIGKILL);
	}
	return 0;
}
