/*
 * Calls of known number and nesting: three rounds of outer > { inner > write, inner > write }, a
 * recursion three deep, and a region that is still open at the end. An argument adds hostile names.
 */
#include <fcntl.h>
#include <sys/mman.h>
#include <tscprof.h>
#include <unistd.h>

#define WRITE_BYTES 7
#define PAGES 50
#define PAGE_BYTES 65536
#define REGION(name)         \
	TSCPROF_BEGIN(name); \
	spin();              \
	TSCPROF_END(name)

static void spin(void)
{
	for (volatile int i = 0; i < 20000; i++)
		;
}

static void inner(int sink)
{
	TSCPROF_SCOPE("inner");
	spin();
	if (write(sink, "payload", WRITE_BYTES) < 0)
		_exit(1);
}

static void recurse(int depth)
{
	TSCPROF_SCOPE("recurse");
	spin();
	if (depth > 1)
		recurse(depth - 1);
}

static void touch_pages(void)
{
	char *pages =
		mmap(NULL, PAGES * PAGE_BYTES, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(pages, PAGES * PAGE_BYTES, MADV_NOHUGEPAGE);
	TSCPROF_SCOPE("touch");
	for (int page = 0; page < PAGES; page++)
		((volatile char *)pages)[page * PAGE_BYTES] = 1;
}

static void use_hostile_names(void)
{
	REGION("semi;colon \"quoted\" \\");
	REGION("two\nlines\xff");
	REGION("</script><!--<img src=x onerror=alert(1)>");
	REGION("phase 2");
	REGION("(1) @DATA@");
}

int main(int argc, char **argv)
{
	int sink = open("/dev/null", O_WRONLY);

	(void)argv;
	for (int round = 0; round < 3; round++) {
		TSCPROF_SCOPE("outer");
		spin();
		inner(sink);
		inner(sink);
	}
	recurse(3);
	TSCPROF_BEGIN("unfinished");
	touch_pages();
	if (argc > 1)
		use_hostile_names();
	return 0;
}
