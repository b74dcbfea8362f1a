/*
 * Something for each part of the HTML page: two threads and a child that make known numbers of
 * calls, long names that differ only in their middle, and more regions than a table shows at once.
 */
#include <fcntl.h>
#include <pthread.h>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <tscprof.h>
#include <unistd.h>

static const int STEPS = 300;
static const int PAUSE_US = 300;

static void serve(const char *name, int requests, const char *path)
{
	pthread_setname_np(pthread_self(), name);
	for (int i = 0; i < requests; i++) {
		TSCPROF_SCOPE("serve");
		usleep(PAUSE_US);
		TSCPROF_SCOPE("look up");
		usleep(PAUSE_US);
		if (!access(path, F_OK))
			_exit(1);
	}
	TSCPROF_SCOPE_DYNAMIC(name);
}

static void use_strings(const char *text)
{
	std::string string(text);

	string.append(text, 1).insert(0, text, 1).replace(0, 1, text, 1).erase(0, 1).reserve(STEPS);
}

int main(int, char **argv)
{
	if (!fork()) {
		serve("child", 7,
		      "/a/path/that/is/far/too/long/for/a/column/of/the/pane/child.conf");
		return 0;
	}
	wait(nullptr);

	std::thread left(serve, "left", 40, "</script><img src=x onerror=alert(1)>");
	std::thread right(serve, "right", 25, "for the right");

	left.join();
	right.join();
	use_strings(argv[0]);
	for (int i = 0; i < STEPS; i++) {
		std::string name = "step " + std::to_string(i);

		TSCPROF_SCOPE_DYNAMIC(name.c_str());
	}
	TSCPROF_BEGIN("unfinished");
}
