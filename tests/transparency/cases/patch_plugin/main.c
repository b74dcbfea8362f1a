#include <assert.h>
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#define LOADS 50

static atomic_bool is_over;

static void *keep_running(void *argument)
{
	while (!is_over)
		sched_yield();
	return argument;
}

static int is_hidden_library(struct dl_phdr_info *info, size_t bytes, void *context)
{
	(void)bytes, (void)context;
	return strstr(info->dlpi_name, "Zydis") || strstr(info->dlpi_name, "tscprof-patch");
}

static void assert_no_writable_code(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[512];
	int names_plugin = 0;

	assert(maps);
	while (fgets(line, sizeof(line), maps)) {
		assert(!strstr(line, " rwx"));
		names_plugin |= strstr(line, " r-xp") && strstr(line, "libplugin.so");
	}
	assert(names_plugin);
	fclose(maps);
}

static void use_plugin(void)
{
	void *plugin = dlopen("./libplugin.so", RTLD_NOW);
	long (*both_routes)(long) = (long (*)(long))dlsym(plugin, "both_routes");

	assert(!dlerror() && both_routes(5) == 17);
	assert(!dl_iterate_phdr(is_hidden_library, NULL));
	assert_no_writable_code();
	dlclose(plugin);
}

int main(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, keep_running, NULL);
	for (int i = 0; i < LOADS; i++)
		use_plugin();
	is_over = 1;
	pthread_join(thread, NULL);
	printf("calls begin %d\ncalls inner %d\ncalls both_routes %d\nok\n", LOADS, 2 * LOADS,
	       2 * LOADS);
}
