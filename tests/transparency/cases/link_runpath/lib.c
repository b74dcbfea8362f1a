#include <dlfcn.h>

long open_plugin_calls, dlopen_calls;

int open_plugin(const char *name)
{
	open_plugin_calls++;
	dlopen_calls++;
	void *plugin = dlopen(name, RTLD_NOW);
	return plugin ? *(int *)dlsym(plugin, "plugin_id") : -1;
}
