#include "shared/format/trace_format.h"
#include "shared/format/value_type.h"
#include "shared/select/value_plan.h"
#include "support/unit.h"
#include <stdio.h>

#define LIST "memcpy:arg3, read@libc:RET ns::Table<int, int>::find:arg2,str*:arg1"

static struct value_plan plan;

static uint32_t source_in(const char *list, const char *symbol, const char *object_path)
{
	struct value_subject subject = { symbol, object_path, 0,
					 object_path && !strcmp(object_path, "libc.so.6"), false };

	assert_null(value_spec_check(list));
	return value_plan_make(list, subject, &plan);
}

static void each_function_gets_its_source(void **state)
{
	(void)state;
	assert_null(value_spec_check(LIST));
	assert_int_equal(source_in(LIST, "memcpy", NULL), 3);
	assert_int_equal(source_in(LIST, "read", "libc.so.6"), source_in("f:ret/i64", "f", NULL));
	assert_int_equal(source_in(LIST, "read", "app"), VALUE_SOURCE_NONE);
	assert_int_equal(source_in(LIST, "_ZN2ns5TableIiiE4findEi", NULL), 2);
	assert_int_equal(source_in(LIST, "strlen", NULL), 1);
}

static void spaces_may_stand_beside_the_colon(void **state)
{
	const char *const list = "memcpy: arg3 read :ret, ns::find\t:  arg2 ::strlen:arg1";

	(void)state;
	assert_int_equal(source_in(list, "memcpy", NULL), 3);
	assert_int_equal(source_in(list, "read", NULL), VALUE_SOURCE_RETURN);
	assert_int_equal(source_in(list, "_ZN2ns4findEi", NULL), 2);
	assert_int_equal(source_in(list, "strlen", NULL), 1);
	assert_non_null(value_spec_check("memcpy: , arg3"));
}

static void faults_are_found(void **state)
{
	static const char *const lists[] = {
		"memcpy",      "f:",
		":ret",	       "f:arg0",
		"f:arg17",     "f:arg9/f64",
		"f:errno/i32", "f:*errno",
		"f:arg1/str0", "f:arg1/str1025",
		"f:arg1->",    "f:arg1.8",
		"f:=arg1",     "f:*******arg1",
		"f:x=y",       "ns::ret",
		"!f:ret",      "f:arg1,f:arg2,f:arg3,f:arg4,f:arg5,f:arg6,f:arg7,f:arg8,f:ret",
		"f:ret/",      "f:/i32",
		"f:x[",	       "f:x[y]",
		"f:arg1%60%5", "f:arg1%0%0",
		"f:@/f64",     "=x:arg1",
		"f:arg1/f16",  "f:ret/i32/i32",
		"f@a.c:arg1",  NULL,
	};

	(void)state;
	for (const char *const *list = lists; *list; list++)
		if (!value_spec_check(*list))
			fail_msg("%s", *list);
}

static int64_t value_as(const char *list, uint64_t word)
{
	assert_null(value_spec_check(list));
	return (int64_t)value_of_word(source_in(list, "f", NULL), word);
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

static void several_values_are_ordered_by_when_they_are_read(void **state)
{
	(void)state;
	assert_int_equal(
		source_in("f:errno,f:ret,f:arg2,g:arg1,f*:*arg1->8+4/u16,f:arg2", "f", NULL),
		VALUE_SOURCE_TUPLE);
	assert_int_equal(plan.count, 4);
	assert_int_equal(plan.argument_count, 2);
	assert_int_equal(plan.recipes[0].item, 2);
	assert_int_equal(plan.recipes[1].read_count, 2);
	assert_int_equal(plan.recipes[1].offsets[0], 8);
	assert_int_equal(plan.recipes[1].offsets[1], 4);
	assert_int_equal(plan.recipes[2].source, VALUE_SOURCE_RETURN);
	assert_int_equal(plan.recipes[3].kind, FIELD_ERRNO);
}

static void only_libc_has_known_prototypes(void **state)
{
	(void)state;
	assert_int_equal(source_in("open:arg1,open:ret", "open", "libc.so.6"), VALUE_SOURCE_TUPLE);
	assert_int_equal(plan.recipes[0].kind, FIELD_STRING);
	assert_int_equal(plan.recipes[2].kind, FIELD_ERRNO);
	assert_int_equal(source_in("open:arg1", "open", "app"), 1);
	assert_int_equal(source_in("memcpy:arg3", "memcpy", "libc.so.6"),
			 source_in("f:arg3/i64", "f", NULL));
	assert_int_equal(source_in("open:arg1/i64", "open", "libc.so.6") & VALUE_SOURCE_MASK, 1);
}

static void a_size_just_below_4_gib_is_no_error_code(void **state)
{
	(void)state;
	assert_int_equal(value_of_word(source_in("malloc:arg1", "malloc", "libc.so.6"), UINT32_MAX),
			 UINT32_MAX);
}

static void names_are_left_to_the_launcher(void **state)
{
	(void)state;
	assert_true(value_spec_has_names("f:arg1,g:request->length"));
	assert_true(value_spec_has_names("f:arg1->header.size"));
	assert_false(value_spec_has_names("g:request->length=arg1->16/u32"));
	assert_int_equal(source_in("f:size", "f", NULL), VALUE_SOURCE_NONE);
}

static void a_member_replaces_its_item_for_one_function(void **state)
{
	char list[100];

	(void)state;
	snprintf(list, sizeof(list), "=%llx:ret=ret/f64,f:ret,f:arg1",
		 (unsigned long long)value_member_key("f", 0x1000));
	for (uint64_t address = 0x1000; address <= 0x2000; address *= 2) {
		value_plan_make(list, (struct value_subject){ .symbol = "f", .address = address },
				&plan);
		assert_int_equal(plan.count, 2);
		assert_int_equal(plan.recipes[1].kind,
				 address == 0x1000 ? FIELD_FLOAT : FIELD_SIZE);
	}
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
		cmocka_unit_test(spaces_may_stand_beside_the_colon),
		cmocka_unit_test(faults_are_found),
		cmocka_unit_test(a_type_drops_the_undefined_bits),
		cmocka_unit_test(without_a_type_only_error_codes_are_ints),
		cmocka_unit_test(several_values_are_ordered_by_when_they_are_read),
		cmocka_unit_test(only_libc_has_known_prototypes),
		cmocka_unit_test(a_size_just_below_4_gib_is_no_error_code),
		cmocka_unit_test(names_are_left_to_the_launcher),
		cmocka_unit_test(a_member_replaces_its_item_for_one_function),
		cmocka_unit_test(the_patterns_form_a_list),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
