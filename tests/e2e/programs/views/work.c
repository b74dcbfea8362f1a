/* Calls of known nesting and length. */
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define OUT_OF_LINE __attribute__((noinline))

static volatile long calls;

OUT_OF_LINE void leaf(void)
{
	calls++;
}

OUT_OF_LINE void middle(void)
{
	leaf();
	leaf();
	calls++;
}

OUT_OF_LINE void outer(void)
{
	middle();
	leaf();
	calls++;
}

OUT_OF_LINE void nap(long ms)
{
	if (ms)
		nanosleep(&(struct timespec){ ms / 1000, ms % 1000 * 1000000 }, NULL);
	calls++;
}

OUT_OF_LINE void rest(long ms)
{
	nap(ms);
	calls++;
}

void spin(long turns)
{
	for (unsigned long state = 1; turns--; state *= state)
		__asm__ volatile("" : "+r"(state));
}

void touch(long pages)
{
	long page_bytes = sysconf(_SC_PAGESIZE);
	char *memory =
		mmap(NULL, pages * page_bytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	while (pages--)
		memory[pages * page_bytes] = 1;
}

long take(long first, int second, long c, long d, long e, long f, int seventh, long eighth)
{
	return first + second + c + d + e + f + seventh + eighth;
}

int echo_int(int value)
{
	return value;
}

long echo_long(long value)
{
	return value;
}
