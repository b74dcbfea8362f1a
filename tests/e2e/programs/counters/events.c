#include "events.h"
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define DOZE_NS 20000000
#define MAX_PAGES 64
#define LARGEST_PAGE_BYTES 65536

void nothing(void)
{
	__asm__ volatile("");
}

static char *fresh_pages(void)
{
	char *pages = mmap(NULL, (size_t)MAX_PAGES * LARGEST_PAGE_BYTES, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		abort();
	madvise(pages, (size_t)MAX_PAGES * LARGEST_PAGE_BYTES, MADV_NOHUGEPAGE);
	return pages;
}

static void touch_pages(int pages, void (*touch)(char *page))
{
	char *first = fresh_pages();

	for (int i = 0; i < pages; i++)
		touch(first + (size_t)i * LARGEST_PAGE_BYTES);
	munmap(first, (size_t)MAX_PAGES * LARGEST_PAGE_BYTES);
}

static void store(char *page)
{
	*(volatile char *)page = 1;
}

static void have_kernel_store(char *page)
{
	syscall(SYS_getcpu, page, NULL, NULL);
}

void fault_pages(int pages)
{
	touch_pages(pages, store);
}

void fault_in_kernel(int pages)
{
	touch_pages(pages, have_kernel_store);
}

void doze(int times)
{
	while (times--)
		nanosleep(&(struct timespec){ .tv_nsec = DOZE_NS }, NULL);
}

static long cpu_time_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

void spin(long cpu_ns)
{
	for (long end = cpu_time_ns() + cpu_ns; cpu_time_ns() < end;)
		continue;
}

/* Leaves the thread pinned, so that nothing else moves it. */
void migrate(void)
{
	static cpu_set_t allowed;
	cpu_set_t other;
	int cpu = sched_getcpu();

	if (!CPU_COUNT(&allowed))
		sched_getaffinity(0, sizeof(allowed), &allowed);
	do
		cpu = (cpu + 1) % CPU_SETSIZE;
	while (!CPU_ISSET(cpu, &allowed));
	CPU_ZERO(&other);
	CPU_SET(cpu, &other);
	sched_setaffinity(0, sizeof(other), &other);
}

void call_back(void (*callback)(void), long times)
{
	while (times--)
		callback();
}
