#include <tscprof.h>

__attribute__((constructor)) static void load(void)
{
	TSCPROF_SCOPE("loading");
}

void plugin_work(void)
{
	TSCPROF_SCOPE("working");
}
