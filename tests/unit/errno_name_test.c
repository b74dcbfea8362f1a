#include "base/cleanup.h"
#include "base/errno_name.h"
#include "base/words.h"
#include "support/unit.h"
#include <errno.h>
#include <limits.h>
#include <string.h>

static void assert_named(int number, const char *expected)
{
	AUTO_FREE char *name = errno_name(number);

	assert_string_equal(name, expected ?: words_format("errno %d", number).text);
}

static void numbers_have_the_names_that_libc_gives_them(void **state)
{
	(void)state;
	assert_named(EPERM, "EPERM");
	assert_named(EWOULDBLOCK, "EAGAIN");
	assert_named(EHWPOISON, "EHWPOISON");
	assert_named(-1, NULL);
	assert_named(INT_MAX, NULL);
#if __GLIBC_PREREQ(2, 32)
	for (int number = 1; number <= EHWPOISON; number++)
		assert_named(number, strerrorname_np(number));
#endif
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_have_the_names_that_libc_gives_them),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
