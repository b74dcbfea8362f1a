#include "shared/format/trace_format.h"
#include "shared/format/value_type.h"
#include "shared/select/value_spec.h"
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
		"memcpy",	 "f:",	   ":ret",
		"f:arg0",	 "f:arg9", "f:arg12",
		"ns::ret",	 "!f:ret", "f:ret g:ret f:arg1",
		"f:ret/",	 "f:/i32", "f:arg1/f32",
		"f:ret/i32/i32", NULL,
	};

	(void)state;
	for (const char *const *list = lists; *list; list++)
		if (!value_spec_check(*list))
			fail_msg("%s", *list);
}

static int64_t value_as(const char *list, uint64_t word)
{
	assert_null(value_spec_check(list));
	return (int64_t)value_of_word(value_spec_source(list, "f", NULL), word);
}

static void a_type_drops_the_undefined_bits(void **state)
{
	const uint64_t word = 0xdeadbeeffffffffe;

	(void)state;
	assert_int_equal(value_as("f:arg8/i8", word), -2);
	assert_int_equal(value_as("f:arg1/u8", word), UINT8_MAX - 1);
	assert_int_equal(value_as("f:arg1/i16", word), -2);
	assert_int_equal(value_as("f:arg1/U16", word), UINT16_MAX - 1);
	assert_int_equal(value_as("f:ret/i32", word), -2);
	assert_int_equal(value_as("f:ret/u32", word), UINT32_MAX - 1);
	assert_int_equal(value_as("f:ret/i64", word), word);
}

static void without_a_type_only_error_codes_are_ints(void **state)
{
	(void)state;
	assert_int_equal(value_as("f:ret", UINT32_MAX), -1);
	assert_int_equal(value_as("f:ret", UINT64_MAX), -1);
	assert_int_equal(value_as("f:ret", 3ULL << 30), 3ULL << 30);
	assert_int_equal(value_as("f:ret", 1ULL << 32), 1ULL << 32);
	assert_int_equal(value_as("f:ret/i64", UINT32_MAX), UINT32_MAX);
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
		cmocka_unit_test(a_type_drops_the_undefined_bits),
		cmocka_unit_test(without_a_type_only_error_codes_are_ints),
		cmocka_unit_test(the_patterns_form_a_list),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
