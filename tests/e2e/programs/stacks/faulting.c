/* Takes a signal at a function's first instruction, which a patch has to move. */
#include "summit.h"
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

static long *page;

FRAME void handler(int number)
{
	summit(number);
	mprotect(page, getpagesize(), PROT_READ | PROT_WRITE);
}

FRAME void trap_at_once(volatile long *word)
{
	*word = 1;
}

int main(void)
{
	page = mmap(NULL, getpagesize(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	sigaction(SIGSEGV, &(struct sigaction){ .sa_handler = handler }, NULL);
	trap_at_once(page);
	return *page != 1;
}
