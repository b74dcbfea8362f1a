#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

long block_calls, note_calls, trail;

void note(long digit)
{
	note_calls++;
	trail = trail * 10 + digit;
}

static void clean_up(void *digit)
{
	note((long)digit);
}

void block(sem_t *inside)
{
	block_calls++;
	pthread_cleanup_push(clean_up, (void *)1);
	sem_post(inside);
	for (;;)
		pause();
	pthread_cleanup_pop(0);
}
