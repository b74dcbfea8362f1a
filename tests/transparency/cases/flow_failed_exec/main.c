#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#define ROUNDS 100

int enclose(int (*body)(int), int number);
int step(int number);

static int fail_once(int round)
{
	if (!round)
		execl("/nonexistent", "nonexistent", NULL);
	return step(0);
}

static void *step_once(void *unused)
{
	step(0);
	return unused;
}

int main(void)
{
	pthread_t thread;
	int sum = 0;

	/* With two threads, an exit without an entry could be taken for a call that has moved. */
	pthread_create(&thread, NULL, step_once, NULL);
	pthread_join(thread, NULL);
	fail_once(0);
	for (int round = 0; round < ROUNDS; round++)
		sum += enclose(fail_once, round);
	printf("calls enclose %d\ncalls step %d\n", ROUNDS, ROUNDS + 2);
	puts(sum == 2 * ROUNDS ? "ok" : "wrong");
}
