/* Checks the timer and the stopwatch in ways that no delay can upset. */
#undef NDEBUG
#include <assert.h>
#include <pthread.h>
#include <tscprof.h>
#include <unistd.h>

#define THREADS 8

static void *find_rate(void *rate)
{
	*(uint64_t *)rate = tscprof_ticks_per_second();
	return NULL;
}

static void threads_agree_on_the_rate(void)
{
	pthread_t threads[THREADS];
	uint64_t rates[THREADS];

	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, find_rate, &rates[i]);
	for (int i = 0; i < THREADS; i++) {
		pthread_join(threads[i], NULL);
		assert(rates[i] == tscprof_ticks_per_second());
	}
}

static double kernel_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

static void seconds_are_the_kernels(void)
{
	double outer_start = kernel_seconds();
	uint64_t start = tscprof_now();
	double inner_start = kernel_seconds();

	usleep(20000);

	double inner = kernel_seconds() - inner_start;
	double measured = tscprof_seconds(tscprof_difference(start, tscprof_now()));
	double outer = kernel_seconds() - outer_start;

	assert(measured > 0.99 * inner && measured < 1.01 * outer);
}

static void backward_intervals_add_nothing(void)
{
	uint64_t total = 1;

	tscprof_accumulate(&total, 10, 15);
	tscprof_accumulate(&total, 15, 10);
	assert(total == 6);
}

static void stopwatch_counts_whole_intervals(void)
{
	struct tscprof_stopwatch watch = TSCPROF_STOPWATCH("naps");

	tscprof_stopwatch_end(&watch);
	tscprof_stopwatch_print(&watch, stdout);
	for (int i = 1; i <= 3; i++) {
		tscprof_stopwatch_begin(&watch);
		usleep(1000 * i);
		tscprof_stopwatch_end(&watch);
		tscprof_stopwatch_end(&watch);
	}
	assert(tscprof_seconds(watch.min_ticks) > 0.00099);
	assert(tscprof_seconds(watch.total_ticks) > 0.0059);

	struct tscprof_figures figures = tscprof_stopwatch_read(&watch);

	assert(figures.min > 0 && figures.mean > figures.min && figures.excess_percent > 0);
	assert(figures.share_percent > 0 && figures.share_percent <= 100);
	tscprof_stopwatch_print(&watch, stdout);
}

int main(void)
{
	threads_agree_on_the_rate();
	seconds_are_the_kernels();
	backward_intervals_add_nothing();
	stopwatch_counts_whole_intervals();
	return 0;
}
