#include <assert.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern long step_calls;

int main(void)
{
	int status;
	/* Overwrite the strings too, as programs that set their process title do. */
	for (char **entry = environ; *entry; entry++)
		memset(*entry, 'x', strlen(*entry));
	assert(clearenv() == 0);

	void *plugin = dlopen("./libplugin.so", RTLD_NOW);
	assert(plugin);
	void (*work)(void) = dlsym(plugin, "work");
	pid_t child = fork();
	work();
	assert(environ == NULL);
	if (child)
		assert(wait(&status) > 0 && status == 0);
	printf("calls step %ld\n%s", step_calls, child ? "ok\n" : "");
}
