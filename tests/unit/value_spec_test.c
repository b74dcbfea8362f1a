#include "shared/trace_format.h"
#include "shared/value_spec.h"
#include "support/unit.h"

#define LIST "memcpy:arg3, read@libc:RET ns::Table<int, int>::find:arg2,str*:arg1"

static void each_function_gets_its_source(void **state)
{
	(void)state;
	assert_null(value_spec_check(LIST));
	assert_int_equal(value_spec_source(LIST, "memcpy", NULL), 3);
	assert_int_equal(value_spec_source(LIST, "read", "libc.so.6"), VALUE_SOURCE_RETURN);
	assert_int_equal(value_spec_source(LIST, "read", "app"), VALUE_SOURCE_NONE);
	assert_int_equal(value_spec_source(LIST, "_ZN2ns5TableIiiE4findEi", NULL), 2);
	assert_int_equal(value_spec_source(LIST, "strlen", NULL), 1);
}

static void faults_are_found(void **state)
{
	static const char *const lists[] = {
		"memcpy",  "f:",     ":ret",
		"f:arg0",  "f:arg9", "f:arg12",
		"ns::ret", "!f:ret", "f:ret g:ret f:arg1",
		NULL,
	};

	(void)state;
	for (const char *const *list = lists; *list; list++)
		if (!value_spec_check(*list))
			fail_msg("%s", *list);
}

static void the_patterns_form_a_list(void **state)
{
	char patterns[sizeof(LIST)];

	(void)state;
	value_spec_patterns(LIST, patterns);
	assert_string_equal(patterns, "memcpy,read@libc,ns::Table<int, int>::find,str*");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_function_gets_its_source),
		cmocka_unit_test(faults_are_found),
		cmocka_unit_test(the_patterns_form_a_list),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
