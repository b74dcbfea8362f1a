/*
 * Usage: hanging idle|deadlock|late-deadlock|paused-deadlock|exit
 * It always has a thread that was busy and is now idle, one that never had work, and one that was
 * cancelled in a call. Then it creates the file "ready", and never ends, or soon exits.
 */
#include "service.h"
#include "tscprof.h"
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define JOBS 200
#define LAST_MICROSECONDS 400000

static pthread_mutex_t locks[] = { PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER };
static pthread_barrier_t barrier;

static void *work(void *pipe_ends)
{
	for (;;)
		next_job(*(int *)pipe_ends);
	return NULL;
}

static void *sleep_long(void *unused)
{
	fetch(999999999);
	return unused;
}

static void *transfer_from(void *lock)
{
	pthread_setname_np(pthread_self(), "teller");
	transfer(lock, lock == locks ? &locks[1] : &locks[0], &barrier);
	return NULL;
}

int main(int argc, char **argv)
{
	static const char jobs[JOBS];
	int busy[2], unused[2];
	pthread_t thread;

	if (argc < 2 || pipe(busy) || pipe(unused) || write(busy[1], jobs, JOBS) != JOBS)
		return 1;
	pthread_create(&thread, NULL, work, busy);
	pthread_create(&thread, NULL, work, unused);
	for (int i = 0; !strcmp(argv[1], "late-deadlock") && i < JOBS; i++)
		transfer(&locks[0], &locks[1], NULL);
	if (!strcmp(argv[1], "paused-deadlock"))
		TSCPROF_PAUSE();
	pthread_barrier_init(&barrier, NULL, 3);
	for (int i = 0; strcmp(argv[1], "idle") != 0 && i < 2; i++)
		pthread_create(&thread, NULL, transfer_from, &locks[i]);
	if (strcmp(argv[1], "idle") != 0)
		pthread_barrier_wait(&barrier);
	pthread_create(&thread, NULL, sleep_long, NULL);
	pthread_cancel(thread);
	pthread_join(thread, NULL);
	close(creat("ready", 0600));
	if (!strcmp(argv[1], "exit"))
		return usleep(LAST_MICROSECONDS);
	for (;;)
		pause();
}
