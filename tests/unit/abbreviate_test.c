#include "base/cleanup.h"
#include "support/random.h"
#include "support/unit.h"
#include "symbols/abbreviate.h"
#include <string.h>

static void arguments_go_and_names_stay(void **state)
{
	static const char *const cases[][1 + ABBREVIATION_COUNT] = {
		{ "malloc", "malloc", "malloc" },
		{ "db::Map<std::pair<int, int> >::find(Key<int>) const",
		  "db::Map<…>::find(Key<…>) const", "db::Map<…>::find(…) const" },
		{ "std::operator<< <char>(long)", "std::operator<< <…>(long)",
		  "std::operator<< <…>(…)" },
		{ "(anonymous namespace)::F::operator()(long)",
		  "(anonymous namespace)::F::operator()(long)",
		  "(anonymous namespace)::F::operator()(…)" },
		{ "<Box<fn() -> u8> as Drop>::drop", "<Box<…> as Drop>::drop",
		  "<Box<…> as Drop>::drop" },
		{ "unclosed<int", "unclosed<int", "unclosed<int" },
	};

	(void)state;
	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		for (int level = 0; level < ABBREVIATION_COUNT; level++) {
			AUTO_FREE char *shorter = abbreviate(cases[i][0], level);

			assert_string_equal(shorter, cases[i][1 + level]);
		}
	}
}

static void no_name_grows(void **state)
{
	static const char alphabet[] = "a<>()-: ";
	struct random random = random_seeded(1);

	(void)state;
	for (int i = 0; i < 10000; i++) {
		char name[24] = "";

		for (size_t length = random_below(&random, sizeof(name)); length--;)
			name[length] = alphabet[random_below(&random, strlen(alphabet))];

		AUTO_FREE char *shorter = abbreviate(name, i % ABBREVIATION_COUNT);

		assert_true(strlen(shorter) <= strlen(name));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(arguments_go_and_names_stay),
		cmocka_unit_test(no_name_grows),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
