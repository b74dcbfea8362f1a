#include "base/array.h"
#include "shared/select/pattern.h"
#include "shared/select/plain_name.h"
#include "support/random.h"
#include "support/unit.h"

struct example {
	const char *symbol;
	const char *plain;
	const char *written;
};

static const struct example examples[] = {
	{ "_Z3fooi", "foo", "foo(int)" },
	{ "_ZL3fooi", "foo", "::foo()" },
	{ "_ZN12_GLOBAL__N_13fooEv", "foo", "(anonymous namespace)::foo()" },
	{ "_ZNK2ns5Class6methodB5cxx11Ev", "ns::Class::method",
	  "ns::Class::method[abi:cxx11]() const" },
	{ "_ZN2ns3BoxIiLi12EEC2Ev", "ns::Box::Box", "ns::Box<int, 12>::Box()" },
	{ "_ZN2ns3BoxIL4Kind3EA4_iED0Ev", "ns::Box::~Box", "ns::Box<(Kind)3, int [4]>::~Box" },
	{ "_ZN3BoxIZL1fvEUliE2_E3getEv", "Box::get", "Box<f()::{lambda(int)#4}>::get" },
	{ "_ZN3BoxIZN1AC1EvE1BE3getEv", "Box::get", "Box<A::A()::B>::get" },
	{ "_ZN3BoxIXadL_Z1fvEEE3getEv", "Box::get", "Box<&f>::get" },
	{ "_ZZ4mainENKUliE0_clEi", "main::{lambda#2}::operator()",
	  "main::{lambda(int)#2}::operator()(int) const" },
	{ "_Znwm", "operator new", "operator new(unsigned long)" },
	{ "_ZdaPv", "operator delete[]", "operator delete []" },
	{ "_ZN1VixEm", "V::operator[]", "V::operator[]" },
	{ "_ZN1VmlERKS_", "V::operator*", "V::operator*(V const&)" },
	{ "_ZN1VcmEi", "V::operator,", "V::operator,(int)" },
	{ "_ZNK1VcvmEv", "V::operator cast", "V::operator unsigned long() const" },
	{ "_ZStlsIcEvT_", "std::operator<<", "std::operator<< <char>(char)" },
	{ "_ZNSo5flushEv", "std::basic_ostream::flush", "std::ostream::flush" },
	{ "_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE6appendEPKc",
	  "std::basic_string::append", "std::string::append" },
	{ "_ZN4demo5parse17h0123456789abcdefE", "demo::parse", "demo::parse" },
	{ "_ZN4demo4main28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE",
	  "demo::main::{closure}", "demo::main::{{closure}}" },
	{ "_ZN48_$LT$demo..Row$u20$as$u20$core..fmt..Display$GT$3fmt17h0123456789abcdefE",
	  "demo::Row::fmt", "<demo::Row as core::fmt::Display>::fmt" },
	{ "_RNvCs15kBYyAo9fc_4demo5parse", "demo::parse", "demo::parse" },
	{ "_RINvCs1_4demo5parsemEB2_", "demo::parse", "demo::parse::<u32>" },
	{ "_RNvMCs1_4demoINtB2_3RowRhE3len", "demo::Row::len", "<demo::Row<&u8>>::len" },
	{ "_ZThn8_N1A1fEv", "non-virtual thunk to A::f", "non-virtual thunk to A::f()" },
	{ "_Zli3_kmy", "operator\"\"_km", "operator\"\" _km(unsigned long long)" },
	{ "_ZNO1VpmEl", "V::operator->*", "V::operator->*(long) &&" },
	{ "_Z5makerIiEPFllET_", "maker", "long (*maker<int>(int))(long)" },
	{ "_ZNH1S1fERS_", "S::f", "S::f(this S&)" },
	{ "_ZN2nsW3mod1fEi", "ns::f", "ns::f@mod(int)" },
	{ "_ZN2ns1fITkSt8integraliQaagtstT_Li2Esr3stdE8integralIS2_EEElS2_", "ns::f",
	  "ns::f<int>(int)" },
	{ "__solver_MOD_relax", "solver::relax", "Solver::Relax" },
	{ "_RNvCs1_4demou9gre_6ka8i", "demo::größe", "demo::größe" },
	{ "_RNvXCs1_4demoShNtB2_4Area4area", "_::area", "<[u8] as demo::Area>::area" },
	{ "_RNCNvCs1_4demo4mains_0", "demo::main::{closure}", "demo::main::{closure#1}" },
};

static void symbols_decode(void **state)
{
	(void)state;
	for (size_t i = 0; i < COUNT_OF(examples); i++) {
		char chars[PLAIN_NAME_BYTES];
		struct text name = text_over(chars, sizeof(chars));

		if (!plain_name_of_symbol(span_of(examples[i].symbol), &name))
			fail_msg("%s", examples[i].symbol);
		assert_string_equal(chars, examples[i].plain);
	}
}

static void a_demangled_name_is_one_pattern_that_selects_its_symbol(void **state)
{
	(void)state;
	for (size_t i = 0; i < COUNT_OF(examples); i++) {
		AUTO_FREE void *storage = memory_zeroed(pattern_list_bytes(examples[i].written), 1);
		struct pattern_list list;

		pattern_list_init(&list, examples[i].written, storage);
		if (list.count != 1 || list.patterns[0].is_glob ||
		    !pattern_list_next_match(&list, NULL, examples[i].symbol, NULL))
			fail_msg("%s", examples[i].written);
	}
}

static void other_symbols_are_left_alone(void **state)
{
	static const char *const symbols[] = { "malloc", "_Z", "_Rb_tree", "_ZTV1A", "_RNvB_1f" };

	(void)state;
	for (size_t i = 0; i < COUNT_OF(symbols); i++) {
		char chars[PLAIN_NAME_BYTES];
		struct text name = text_over(chars, sizeof(chars));

		assert_false(plain_name_of_symbol(span_of(symbols[i]), &name));
	}
}

static void damaged_symbols_stay_within_the_buffer(void **state)
{
	struct random random = random_seeded(1);

	(void)state;
	for (int round = 0; round < 100000; round++) {
		const char *whole = examples[random_below(&random, COUNT_OF(examples))].symbol;
		size_t bytes = 1 + random_below(&random, strlen(whole));
		AUTO_FREE char *symbol = memory_copy_prefix(whole, round % 2 ? bytes : SIZE_MAX);
		char chars[] = "...............|";
		struct text name = text_over(chars, strlen(chars) - 1);

		symbol[random_below(&random, bytes)] = whole[random_below(&random, bytes)];
		plain_name_of_symbol(span_of(symbol), &name);
		assert_true(name.length < name.capacity);
		assert_int_equal(chars[name.capacity], '|');
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(symbols_decode),
		cmocka_unit_test(a_demangled_name_is_one_pattern_that_selects_its_symbol),
		cmocka_unit_test(other_symbols_are_left_alone),
		cmocka_unit_test(damaged_symbols_stay_within_the_buffer),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
