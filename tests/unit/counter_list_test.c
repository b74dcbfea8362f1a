#include "shared/cpu/counter_list.h"
#include "support/random.h"
#include "support/unit.h"

static const struct cpu_model zen5 = { CPU_VENDOR_AMD, 0x1a, 2 };

static void each_spelling_gives_its_event(void **state)
{
	static const struct {
		const char *word;
		struct trace_counter event;
	} cases[] = {
		{ "CPU-Cycles", { "cycles", .type = PERF_TYPE_HARDWARE } },
		{ "instructions:u", { "instructions:u", 1, .flags = COUNTER_USER_ONLY } },
		{ "llc-store-misses", { "LLC-store-misses", 0x10102, .type = PERF_TYPE_HW_CACHE } },
		{ "r1000001A0", { "r1000001A0", 0x1000001a0, .type = PERF_TYPE_RAW } },
		{ "cs", { "context-switches", ACCOUNT_SWITCHES, .type = COUNTER_TYPE_ACCOUNT } },
		{ "faults:k",
		  { "page-faults:k", 2, 0, PERF_TYPE_SOFTWARE, .flags = COUNTER_KERNEL_ONLY } },
		{ "A:B:c=1@4/0x1b7/16", { "A:B:c=1", 0x1b7, 16, .type = PERF_TYPE_RAW } },
	};

	(void)state;
	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		struct trace_counter found = counter_from_word(span_of(cases[i].word));

		assert_string_equal(found.name, cases[i].event.name);
		assert_memory_equal(&found, &cases[i].event, sizeof(found));
	}
}

static void other_words_are_unknown(void **state)
{
	static const char *const words[] = {
		"r",	"rx",	"r12345678123456789", "cs:u",		":u", "a@", "a@4",
		"a@4/", "@4/1", "a@4/1/2/3",	      "a@4294967295/0", NULL,
	};

	(void)state;
	for (const char *const *word = words; *word; word++) {
		struct trace_counter found = counter_from_word(span_of(*word));

		assert_int_equal(found.error, COUNTER_UNKNOWN_NAME);
		assert_string_equal(found.name, *word);
	}
}

static void topdown_depends_on_the_cpu(void **state)
{
	static const struct {
		struct cpu_model cpu;
		const char *retired;
	} cases[] = {
		{ { CPU_VENDOR_INTEL, 6, 0x3f }, "topdown-snb-retired" },
		{ { CPU_VENDOR_INTEL, 6, 0x55 }, "topdown-skl-retired" },
		{ { CPU_VENDOR_INTEL, 6, 0x6a }, "topdown-icl-retired" },
		{ { CPU_VENDOR_INTEL, 6, 0x8f }, "topdown-spr-retired" },
		{ { CPU_VENDOR_AMD, 0x19, 0x11 }, "topdown-zen4-retired" },
		{ { CPU_VENDOR_AMD, 0x19, 0x61 }, "topdown-zen4-retired" },
		{ { CPU_VENDOR_AMD, 0x1a, 0x44 }, "topdown-zen5-retired" },
		{ { CPU_VENDOR_AMD, 0x19, 0x21 }, NULL }, /* Zen 3 */
		{ { CPU_VENDOR_INTEL, 6, 0xaf }, NULL },  /* efficiency cores only */
		{ { CPU_VENDOR_OTHER, 6, 0x55 }, NULL },
	};
	struct counter_list list;

	(void)state;
	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		counter_list_parse("TopDown", cases[i].cpu, &list);
		if (cases[i].retired)
			assert_string_equal(list.counters[1].name, cases[i].retired);
		else
			assert_int_equal(list.counters[0].error, COUNTER_UNKNOWN_CPU);
	}
}

static void an_event_is_listed_once(void **state)
{
	struct counter_list list;

	(void)state;
	counter_list_parse(" cycles,,\r\ntopdown\tcpu-cycles instructions,", zen5, &list);
	assert_int_equal(list.count, 6);
	assert_string_equal(list.counters[5].name, "instructions");
}

static void any_text_gives_a_sound_list(void **state)
{
	static const char *const pieces[] = { "r",	 "1",  "@",
					      "/",	 ",",  " ",
					      ":u",	 "0x", "\033",
					      "topdown", "cs", "a-rather-long-piece-of-a-name" };
	struct random random = random_seeded(2);
	struct counter_list list;

	(void)state;
	for (int round = 0; round < 2000; round++) {
		char text[4096] = "";
		char *end = text;

		for (uint64_t left = random_below(&random, 100); left; left--)
			end = stpcpy(
				end,
				pieces[random_below(&random, sizeof(pieces) / sizeof(*pieces))]);
		counter_list_parse(text, zen5, &list);
		assert_in_range(list.count, 0, TRACE_MAX_COUNTERS);
		for (uint32_t i = 0; i < list.count; i++) {
			const char *name = list.counters[i].name;

			assert_in_range(strnlen(name, sizeof(list.counters[i].name)), 1,
					sizeof(list.counters[i].name) - 1);
			assert_null(strpbrk(name, ", \033"));
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_spelling_gives_its_event),
		cmocka_unit_test(other_words_are_unknown),
		cmocka_unit_test(topdown_depends_on_the_cpu),
		cmocka_unit_test(an_event_is_listed_once),
		cmocka_unit_test(any_text_gives_a_sound_list),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
