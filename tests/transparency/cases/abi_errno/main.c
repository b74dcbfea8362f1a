#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>

extern long exchange_errno_calls;
int exchange_errno(int next);

static void *work(void *unused)
{
	for (int i = 1; i <= 50000; i++) {
		errno = 1000 + i;
		assert(exchange_errno(-i) == 1000 + i);
		assert(errno == -i);
	}
	return unused;
}

int main(void)
{
	pthread_t thread;
	assert(errno == 0);
	work(NULL);
	assert(pthread_create(&thread, NULL, work, NULL) == 0);
	assert(pthread_join(thread, NULL) == 0);
	printf("calls exchange_errno %ld\nok\n", exchange_errno_calls);
}
