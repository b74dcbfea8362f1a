#include "base/parallel.h"
#include "base/array.h"
#include <pthread.h>
#include <sched.h>

size_t parallel_core_count(void)
{
	cpu_set_t allowed;

	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		return CPU_SETSIZE; /* It fails only where there are more. */
	return CPU_COUNT(&allowed);
}

void parallel_run(void *(*work)(void *item), void *items, size_t count, size_t item_bytes)
{
	AUTO_FREE pthread_t *threads = memory_zeroed(count, sizeof(*threads));
	size_t started = 0;

	for (size_t i = 0; i < count; i++) {
		void *item = (char *)items + i * item_bytes;

		/* This thread takes the last item, and any for which no thread can be had. */
		if (i + 1 < count && !pthread_create(&threads[started], NULL, work, item))
			started++;
		else
			work(item);
	}
	while (started)
		pthread_join(threads[--started], NULL);
}
