#include <assert.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>

extern long block_calls, note_calls, trail;
void note(long digit);
void block(sem_t *inside);

static void clean_up(void *digit)
{
	note((long)digit);
}

static void *work(void *inside)
{
	pthread_cleanup_push(clean_up, (void *)2);
	block(inside);
	pthread_cleanup_pop(0);
	return NULL;
}

int main(void)
{
	sem_t inside;
	sem_init(&inside, 0, 0);
	for (int i = 0; i < 20; i++) {
		pthread_t thread;
		void *result;
		trail = 0;
		assert(pthread_create(&thread, NULL, work, &inside) == 0);
		assert(sem_wait(&inside) == 0 && pthread_cancel(thread) == 0);
		assert(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
		assert(trail == 12);
	}
	printf("calls block %ld\ncalls note %ld\nok\n", block_calls, note_calls);
}
