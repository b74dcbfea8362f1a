#include "base/array.h"
#include "shared/format/trace_format.h"
#include "shared/settings/setting_table.h"
#include "support/random.h"
#include "support/unit.h"
#include <errno.h>

static struct {
	char memory[1 << 14];
	size_t used_bytes;
	size_t allocations_left;
	const char *config;
	char complaints[2048];
	struct text log;
} world;

static void *allocate(void *context, size_t bytes)
{
	(void)context;
	if (!world.allocations_left)
		return NULL;
	world.allocations_left--;
	world.used_bytes += bytes;
	assert_true(world.used_bytes <= sizeof(world.memory));
	return world.memory + world.used_bytes - bytes;
}

static int read_file(void *context, const char *path, char **text, size_t *bytes)
{
	if (strcmp(path, "t.conf") != 0)
		return -ENOENT;
	*bytes = strlen(world.config);
	*text = allocate(context, *bytes + 1);
	if (!*text)
		return -ENOMEM;
	memcpy(*text, world.config, *bytes + 1);
	return 0;
}

static void complain(void *context, const char *line)
{
	(void)context;
	text_add(&world.log, line);
	text_add(&world.log, "\n");
}

static struct settings load_within(size_t allocations, const char *config, char *const *envp)
{
	struct settings settings;

	world.used_bytes = 0;
	world.allocations_left = allocations;
	world.config = config;
	world.log = text_over(world.complaints, sizeof(world.complaints));
	settings_load(&(struct settings_host){ NULL, allocate, read_file, complain }, envp,
		      &settings);
	return settings;
}

#define ENVIRONMENT(...) ((char *[]){ __VA_ARGS__, NULL })
#define LOAD(config, ...) load_within(SIZE_MAX, config, ENVIRONMENT(__VA_ARGS__))
#define LOAD_FILE(config) LOAD(config, "TSCPROF_CONFIG=t.conf", "HOME=/home/u")

static void the_environment_overrides_the_file_and_the_file_the_default(void **state)
{
	struct settings settings = LOAD(
		"sample = 4\nfence = none\nfree\n", "TSCPROF_CONFIG=t.conf", "TSCPROF_SAMPLE=8",
		"TSCPROF_FENCE=", "TSCPROF_SYMBOLS=malloc", "TSCPROF_RUN=1", "TSCPROF_RUN_TRACE=x");

	(void)state;
	assert_int_equal(settings.sample, 8);
	assert_int_equal(settings.fence, TRACE_FENCE_NONE);
	assert_int_equal(settings.keep, KEEP_RECENT);
	assert_string_equal(settings.symbols, "malloc");
	assert_string_equal(settings.output, "");
	assert_string_equal(world.complaints, "");
}

static void lists_add_up(void **state)
{
	struct settings settings =
		LOAD_FILE("[tscprof]\na\nsymbols = b,\\\n c\nA::operator=\noperator==\nclock\n"
			  "f::{lambda()#1} # why\nargs = a:ret\nargs = b:arg1");

	(void)state;
	assert_string_equal(settings.symbols,
			    "a,b,  c,A::operator=,operator==,clock,f::{lambda()#1}");
	assert_string_equal(settings.args, "a:ret,b:arg1");
	assert_string_equal(world.complaints, "");
}

static void paths_keep_their_characters(void **state)
{
	(void)state;
	assert_string_equal(LOAD_FILE("output = \"a # b.bin\" # c").output, "a # b.bin");
	assert_string_equal(LOAD_FILE("output = bob's=run#2.bin # c").output, "bob's=run#2.bin");
	assert_string_equal(LOAD_FILE("output = ~/t.bin").output, "/home/u/t.bin");
}

#define PICK(random, ...)                              \
	((const char *[]){ __VA_ARGS__ }[random_below( \
		random, sizeof((const char *[]){ __VA_ARGS__ }) / sizeof(char *))])

static void add_untidy_line(struct random *random, struct text *file, const char *key,
			    const char *value)
{
	const char *quote = PICK(random, "", "'", "\"");

	text_add(file, PICK(random, "", "\t ", "\xef\xbb\xbf", "\n", "# it's\r\n", "export "));
	text_add(file, PICK(random, "", "TSCPROF_", "tscprof_", "--"));
	for (; *key; key++)
		text_add_bytes(file, &(char){ random_below(random, 2) ? *key : ascii_upper(*key) },
			       1);
	text_add(file, PICK(random, "=", " = ", "\t=\t", ": ", "\xc2\xa0=\xc2\xa0"));
	text_add(file, quote);
	text_add(file, value);
	text_add(file, quote);
	text_add(file, PICK(random, "", "  ", " # why = not"));
	text_add(file, PICK(random, "\n", "\r\n", "\r"));
}

static void an_untidy_file_reads_like_a_clean_one(void **state)
{
	struct random random = random_seeded(1);

	(void)state;
	for (int round = 0; round < 2000; round++) {
		char chars[1024];
		struct text file = text_over(chars, sizeof(chars));

		add_untidy_line(&random, &file, "symbols", "malloc, ns::*");
		add_untidy_line(&random, &file, "sample", "64");
		add_untidy_line(&random, &file, "clock", PICK(&random, "monotonic", "Monotonic"));
		add_untidy_line(&random, &file, "paused", PICK(&random, "yes", "TRUE", "1", "on"));

		struct settings settings = LOAD_FILE(chars);

		assert_string_equal(world.complaints, "");
		assert_string_equal(settings.symbols, "malloc, ns::*");
		assert_int_equal(settings.sample, 64);
		assert_int_equal(settings.clock, CLOCK_CHOICE_MONOTONIC);
		assert_true(settings.paused);
	}
}

static void each_bad_line_is_named_and_ignored(void **state)
{
	struct settings settings =
		LOAD_FILE("sample=2\r\n\r\nsample=0\r\nsmaple=3\nkeep all\nconfig=x\n");

	(void)state;
	assert_int_equal(settings.sample, 2);
	assert_string_equal(settings.symbols, "");
	assert_string_equal(
		world.complaints,
		"t.conf:3: sample: bad value '0': expected auto or a whole number from 1 to 1000000000\n"
		"t.conf:4: unknown key 'smaple'; did you mean 'sample'?\n"
		"t.conf:5: expected '=' after 'keep'\n"
		"t.conf:6: config: one config file cannot name another\n");
}

static void each_bad_variable_is_named_on_one_line(void **state)
{
	(void)state;
	LOAD("", "TSCPROF_CONFIG=gone", "TSCPROF_KEEP=a\nb", "TSCPROF_SYMBOL=f", "TSCPROF_keep=all",
	     "TSCPROF_ZZZ=1");
	assert_string_equal(world.complaints,
			    "gone: cannot read the config file: no such file or directory\n"
			    "TSCPROF_KEEP: bad value 'a?b': expected recent|all\n"
			    "unknown variable 'TSCPROF_SYMBOL'; did you mean TSCPROF_SYMBOLS?\n"
			    "unknown variable 'TSCPROF_keep'; did you mean TSCPROF_KEEP?\n"
			    "unknown variable 'TSCPROF_ZZZ'\n");
}

static void each_failed_allocation_is_told(void **state)
{
	char **envp = ENVIRONMENT("TSCPROF_CONFIG=t.conf", "TSCPROF_OUTPUT=x");

	(void)state;
	load_within(SIZE_MAX, "f\n", envp);
	for (size_t allowed = SIZE_MAX - world.allocations_left; allowed-- > 0;) {
		assert_string_equal(load_within(allowed, "f\n", envp).output, "");
		assert_non_null(strstr(world.complaints, "out of memory"));
	}
}

static void the_hash_follows_settings_and_rank_alone(void **state)
{
	uint64_t hash =
		settings_environment_hash(ENVIRONMENT("TSCPROF_SYMBOLS=f", "TSCPROF_KEEP=all"));

	(void)state;
	assert_int_equal(
		hash, settings_environment_hash(ENVIRONMENT("TSCPROF_KEEP=all", "A=1",
							    "TSCPROF_RUN=2", "TSCPROF_SYMBOLS=f")));
	assert_int_not_equal(hash, settings_environment_hash(
					   ENVIRONMENT("TSCPROF_SYMBOLS=g", "TSCPROF_KEEP=all")));
	assert_int_not_equal(hash, settings_environment_hash(ENVIRONMENT(
					   "TSCPROF_SYMBOLS=f", "TSCPROF_KEEP=all", "PMI_RANK=0")));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_environment_overrides_the_file_and_the_file_the_default),
		cmocka_unit_test(lists_add_up),
		cmocka_unit_test(paths_keep_their_characters),
		cmocka_unit_test(an_untidy_file_reads_like_a_clean_one),
		cmocka_unit_test(each_bad_line_is_named_and_ignored),
		cmocka_unit_test(each_bad_variable_is_named_on_one_line),
		cmocka_unit_test(each_failed_allocation_is_told),
		cmocka_unit_test(the_hash_follows_settings_and_rank_alone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
