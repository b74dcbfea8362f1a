/*
 * Hammers malloc, dlopen, fork, signals and blocking calls, and checks every result, until its
 * standard input ends. Then it prints "ok". Each job has a thread, or with "alone" they take turns.
 * With "patient", a wait may fail with EINTR, as it may if all of tscprof is killed at once.
 */
#include "../annotate/burn.h"
#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <tscprof.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : fail(#condition))
#define COUNT_OF(array) (sizeof(array) / sizeof(*(array)))
#define MS 1000000
#define BLOCKS 64
#define STREAM_BYTES (256 << 10)

static bool is_patient;
static _Atomic bool is_over;
static _Atomic long signals_sent;
static _Atomic long signals_taken;
static pthread_t computer;
static int stream[2];

static void fail(const char *condition)
{
	printf("failed: %s, with errno %d\n", condition, errno);
	fflush(stdout);
	_exit(1);
}

APART uint64_t own_mix(uint64_t value)
{
	return value * 6364136223846793005ULL + 1442695040888963407ULL;
}

APART double own_halve(double value, int times)
{
	while (times--)
		value /= 2;
	return value;
}

static void allocate(void)
{
	static unsigned char *blocks[BLOCKS];
	static uint64_t random;

	for (int i = 0; i < BLOCKS; i++) {
		CHECK(!blocks[i] || blocks[i][0] == i);
		free(blocks[i]);
		random = own_mix(random);
		CHECK(blocks[i] = malloc(1 + (random >> 32) % (i % 8 ? 3000 : 300000)));
		blocks[i][0] = i;
	}
}

static void load(void)
{
	void *library = dlopen("./libplugin.so", RTLD_LAZY);

	CHECK(library);

	long (*work)(long) = (long (*)(long))dlsym(library, "plugin_work");

	CHECK(work);
	CHECK(work(20) == 42);
	CHECK(!dlclose(library));
	CHECK(!dlopen("./absent.so", RTLD_LAZY));
	usleep(200);

	const char *complaint = dlerror();

	CHECK(complaint && strstr(complaint, "absent"));
}

/*
 * glibc 2.41 blocks signals inside fork(). A child that exits by then has its SIGCHLD queued, not
 * dropped, which interrupts another thread even natively. So this one waits.
 */
static void multiply(void)
{
	int gate[2];

	CHECK(!pipe(gate));

	pid_t child = fork();
	int status = 0;

	CHECK(child >= 0);
	if (!child) {
		free(strdup("child"));
		CHECK(!close(gate[1]) && read(gate[0], &(char){ 0 }, 1) == 0);
		_exit(own_halve(56, 3) == 7 ? 7 : 1);
	}
	CHECK(!close(gate[0]) && !close(gate[1]));
	CHECK(waitpid(child, &status, 0) == child);
	CHECK(WIFEXITED(status) && WEXITSTATUS(status) == 7);
}

static void take_signal(int number)
{
	(void)number;
	signals_taken += own_mix(0) == 1442695040888963407ULL;
}

/* Real-time signals queue, so that none merges with another. */
static void signal_computer(void)
{
	if (signals_sent - signals_taken < 100) {
		signals_sent++;
		CHECK(!pthread_kill(computer, SIGRTMIN));
	}
	usleep(100);
}

/* The values stay in registers, and errno in its place, for long enough to be disturbed. */
static void compute(void)
{
	double sum = 0;
	long double exact = 0;

	errno = EDOM;
	TSCPROF_BEGIN("sums");
	for (int i = 0; i < 2000; i++) {
		sum += own_halve(8.0 * i, 3);
		exact += i;
		__asm__ volatile("" ::: "memory");
	}
	TSCPROF_END("sums");
	CHECK(sum == 1999000 && exact == 1999000 && errno == EDOM);
}

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000ULL * MS + time.tv_nsec;
}

static void wait_for_events(void)
{
	static int events;
	sigset_t none;

	sigemptyset(&none);
	events = events ?: epoll_create1(0);
	CHECK(epoll_wait(events, &(struct epoll_event){ 0 }, 1, 2) == 0 ||
	      (is_patient && errno == EINTR));
	CHECK(sigtimedwait(&none, NULL, &(struct timespec){ 0, MS }) < 0 &&
	      (errno == EAGAIN || is_patient));
}

static void sleep_a_while(void)
{
	uint64_t start = now();

	CHECK(!nanosleep(&(struct timespec){ 0, MS }, NULL));
	CHECK(!poll(NULL, 0, 1));
	CHECK(now() - start >= 2 * MS);
}

/* The pipe holds less than this, so the call is mostly half done. */
static void write_stream(void)
{
	static unsigned char data[STREAM_BYTES];

	for (size_t i = 0; !data[1] && i < sizeof(data); i += 2)
		data[sizeof(data) - 1 - i] = sizeof(data) - 1 - i;
	for (size_t done = 0; done < sizeof(data);) {
		ssize_t written = write(stream[1], data + done, sizeof(data) - done);

		CHECK(written == sizeof(data) || (is_patient && written > 0));
		done += written;
	}
}

static void *read_stream(void *unused)
{
	static unsigned char data[1 << 16];
	size_t position = 0;

	for (ssize_t got; (got = read(stream[0], data, sizeof(data))); usleep(2000)) {
		CHECK(got > 0);
		for (ssize_t i = 0; i < got; i += 1001)
			CHECK(data[i] == ((position + i) % 2 ? (unsigned char)(position + i) : 0));
		position += got;
	}
	CHECK(position % STREAM_BYTES == 0);
	return unused;
}

static void *do_nothing(void *unused)
{
	free(strdup("thread"));
	return unused;
}

static void start_thread(void)
{
	pthread_t thread;

	CHECK(!pthread_create(&thread, NULL, do_nothing, NULL) && !pthread_join(thread, NULL));
}

static void (*const jobs[])(void) = { compute,	     allocate,	      load,
				      multiply,	     signal_computer, wait_for_events,
				      sleep_a_while, write_stream,    start_thread };
#define JOBS_FOR_ONE 7

/* The pause leaves the machine's other users some CPU. */
static void *repeat(void *job)
{
	while (!is_over) {
		((void (*)(void))job)();
		if (job != compute)
			usleep(500);
		else
			usleep(20);
	}
	return NULL;
}

static void work_in_threads(void)
{
	pthread_t threads[COUNT_OF(jobs)];
	pthread_t reader;

	CHECK(!pipe(stream) && !pthread_create(&reader, NULL, read_stream, NULL));
	for (size_t i = 0; i < COUNT_OF(jobs); i++) {
		CHECK(!pthread_create(&threads[i], NULL, repeat, (void *)jobs[i]));
		computer = threads[0];
	}
	CHECK(read(STDIN_FILENO, &(char){ 0 }, 1) == 0);
	/* This holds back further signals, so that the last ones arrive before the end. */
	signals_sent += 1000;
	usleep(100000);
	is_over = true;
	for (size_t i = COUNT_OF(jobs); i--;)
		CHECK(!pthread_join(threads[i], NULL));
	signals_sent -= 1000;
	close(stream[1]);
	CHECK(!pthread_join(reader, NULL));
}

int main(int argc, char **argv)
{
	bool is_alone = false;

	for (int i = 1; i < argc; i++) {
		is_alone |= !strcmp(argv[i], "alone");
		is_patient |= !strcmp(argv[i], "patient");
	}
	signal(SIGRTMIN, take_signal);
	computer = pthread_self();
	puts("ready");
	fflush(stdout);
	if (!is_alone)
		work_in_threads();
	for (int ready; is_alone && (ready = poll(&(struct pollfd){ 0, POLLIN, 0 }, 1, 0)) <= 0;) {
		CHECK(!ready);
		for (size_t i = 0; i < JOBS_FOR_ONE; i++)
			jobs[i]();
	}
	CHECK(signals_taken == signals_sent && signals_sent > 0);
	puts("ok");
}
