#include "base/array.h"
#include "base/memory.h"
#include "support/random.h"
#include "support/unit.h"
#include "table/escape.h"
#include "table/json.h"
#include <jansson.h>
#include <string.h>

#define MOST_PIECES 12

static void any_text_is_written_in_ascii_and_reads_back(void **state)
{
	static const char *const pieces[] = { "a",
					      "\"",
					      "\\",
					      "\n",
					      "\x1b",
					      "\x7f",
					      "é",
					      "€",
					      "\xef\xbf\xbd",
					      "😀",
					      "\xf4\x8f\xbf\xbf",
					      "\xed\xa0\x80",
					      "\xff",
					      "\xc3" };
	struct random random = random_seeded(1);

	(void)state;
	for (int round = 0; round < 2000; round++) {
		char text[4 * MOST_PIECES + 1] = "";
		char written[32 * MOST_PIECES] = "";
		struct json_writer writer = { .stream = fmemopen(written, sizeof(written), "w") };
		char *end = text;

		for (uint64_t left = 1 + random_below(&random, MOST_PIECES); left; left--)
			end = stpcpy(end, pieces[random_below(&random, COUNT_OF(pieces))]);
		json_put(&writer, NULL, datum_text(text));
		assert_int_equal(fclose(writer.stream), 0);
		for (const char *at = written; *at; at++)
			assert_in_range(*at, ' ', '~');

		json_t *parsed = json_loads(written, JSON_DECODE_ANY, NULL);
		AUTO_FREE char *expected = escape_invalid_utf8(text);

		assert_non_null(parsed);
		assert_string_equal(json_string_value(parsed), expected);
		json_decref(parsed);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_text_is_written_in_ascii_and_reads_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
