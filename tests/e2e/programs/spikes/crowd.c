/*
 * Short processes, one after another. Only a few call getppid(). Those are neither the costliest
 * nor the newest, so they are merged.
 */
#include <sys/wait.h>
#include <unistd.h>

#define COSTLY 300
#define CHEAP 20
#define ALL 1500

int main(void)
{
	for (int i = 0; i < ALL; i++) {
		if (fork()) {
			wait(NULL);
			continue;
		}
		if (i >= COSTLY && i < COSTLY + CHEAP)
			getppid();
		else
			usleep(100);
		return 0;
	}
	return 0;
}
