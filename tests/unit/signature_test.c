#include "profile/selection.h"
#include "support/unit.h"

static bool selects(const char *text, const char *symbol)
{
	CLEANUP(selection_deinit) struct selection selection = { 0 };

	selection_add(&selection, text);
	return pattern_list_next_match(&selection.list, NULL, symbol, "/app");
}

static void integers_may_be_spelt_as_in_the_source(void **state)
{
	(void)state;
	assert_true(selects("f(size_t, unsigned)", "_Z1fmj"));
	assert_true(selects("f(long unsigned int, uint32_t)", "_Z1fmj"));
	assert_true(selects("f(const std::uint8_t *, long long int)", "_Z1fPKhx"));
	assert_true(selects("f(long double)", "_Z1fe"));
	assert_false(selects("f(size_t)", "_Z1fy"));
	assert_false(selects("f(unsigned)", "_Z1fh"));
	assert_false(selects("f(long)", "_Z1fx"));
	assert_false(selects("f(long)", "_Z1fe"));
}

static void spaces_before_qualifiers_are_free(void **state)
{
	(void)state;
	assert_true(selects("A::f()const", "_ZNK1A1fEv"));
	assert_true(selects("A::f()  const", "_ZNK1A1fEv"));
	assert_true(selects("A::f() const&", "_ZNKR1A1fEv"));
	assert_true(selects("A::f()&&", "_ZNO1A1fEv"));
	assert_false(selects("A::f()const", "_ZN1A1fEv"));
	assert_false(selects("A::f()&", "_ZNO1A1fEv"));
}

static void default_template_arguments_may_be_left_out(void **state)
{
	static const char push_back[] = "_ZNSt6vectorIiSaIiEE9push_backERKi";

	(void)state;
	assert_true(selects("std::vector<int>::push_back", push_back));
	assert_true(selects("std::vector<int, std::allocator<int>>::push_back", push_back));
	assert_false(selects("std::vector<long>::push_back", push_back));
	assert_true(
		selects("f(std::map<int, long> &)", "_Z1fRSt3mapIilSt4lessIiESaISt4pairIKilEEE"));
	assert_true(
		selects("f(std::string_view)", "_Z1fSt17basic_string_viewIcSt11char_traitsIcEE"));
	assert_true(
		selects("f(const std::string &)",
			"_Z1fRKNSt3__112basic_stringIcNS_11char_traitsIcEENS_9allocatorIcEEEE"));
}

static void other_arguments_still_tell_namesakes_apart(void **state)
{
	(void)state;
	assert_false(selects("f(std::set<int>)", "_Z1fSt3setIiSt4lessIvESaIiEE"));
	assert_false(selects("f(std::set<int>)", "_Z1fSt3setIiSt7greaterIiESaIiEE"));
	assert_false(selects("f(std::tuple<int>)", "_Z1fSt5tupleIJiSaIiEEE"));
	assert_false(selects("f(int)", "_Z1fiSaIiE"));
}

static void the_last_lists_narrow_a_glob(void **state)
{
	(void)state;
	assert_true(selects("*::find(int)", "_ZN2db4findEi"));
	assert_false(selects("*::find(int)", "_ZN2db4findEd"));
	assert_true(selects("db::*(double)", "_ZN2db4findEd"));
	assert_true(selects("*::Table<long>::find", "_ZN2db5TableIiE4findEi"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(integers_may_be_spelt_as_in_the_source),
		cmocka_unit_test(spaces_before_qualifiers_are_free),
		cmocka_unit_test(default_template_arguments_may_be_left_out),
		cmocka_unit_test(other_arguments_still_tell_namesakes_apart),
		cmocka_unit_test(the_last_lists_narrow_a_glob),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
