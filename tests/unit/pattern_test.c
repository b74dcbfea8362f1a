#include "base/array.h"
#include "shared/select/glob.h"
#include "shared/select/pattern.h"
#include "support/random.h"
#include "support/unit.h"
#include <fnmatch.h>

#define LIBC "/usr/lib/x86_64-linux-gnu/libc.so.6"

static struct pattern_list parse(const char *text)
{
	struct pattern_list list;

	pattern_list_init(&list, text, memory_zeroed(pattern_list_bytes(text), 1));
	return list;
}

/* The patterns lie at the start of the storage. */
static void release(struct pattern_list *list)
{
	free(list->patterns);
}

static bool selects(const char *text, const char *symbol, const char *object)
{
	CLEANUP(release) struct pattern_list list = parse(text);

	return pattern_list_next_match(&list, NULL, symbol, object);
}

static size_t count(const char *text)
{
	CLEANUP(release) struct pattern_list list = parse(text);

	return list.count;
}

static uint32_t distance(const char *text, const char *symbol)
{
	CLEANUP(release) struct pattern_list list = parse(text);

	return pattern_distance(&list.patterns[0], symbol);
}

static void lists_split_as_people_type_them(void **state)
{
	(void)state;
	assert_int_equal(count(""), 0);
	assert_int_equal(count(" ,\r\n"), 0);
	assert_int_equal(count("a, b\tc\r\nd;\"e\",'f',"), 6);
	assert_int_equal(count("std::map<int, long>::at(int, int) const, g"), 2);
	assert_int_equal(count("operator new, operator delete[] a::operator<< b::operator> c"), 5);
	assert_int_equal(count("f() constant"), 2);
	assert_int_equal(count("unclosed(, a<, b"), 3);
}

static void an_exclusion_wins_wherever_it_stands(void **state)
{
	(void)state;
	assert_false(selects("!free *", "free", LIBC));
	assert_false(selects("free, ! fr*", "free", LIBC));
	assert_true(selects("* !free", "freeaddrinfo", LIBC));
	assert_false(selects("!free", "malloc", LIBC));
}

static void a_library_is_named_without_its_version(void **state)
{
	(void)state;
	assert_true(selects("f@libc", "f", LIBC));
	assert_true(selects("f@libc.so.6", "f", LIBC));
	assert_true(selects("@libc", "f", "/lib/libc-2.31.so"));
	assert_true(selects("f@libsqlite3", "f", "libsqlite3.so.0.8.6"));
	assert_true(selects("f@libc*", "f", "/lib/libcrypto.so.3"));
	assert_false(selects("f@libc", "f", "/lib/libcrypto.so.3"));
	assert_false(selects("f@libc", "f", "/lib/libc-client.so"));
	assert_false(selects("f@libc", "f", "/libc/app"));
}

static void a_library_with_a_slash_is_a_path(void **state)
{
	(void)state;
	assert_true(selects("@/usr/lib/*", "f", LIBC));
	assert_true(selects("@./build/app", "f", "/src/build/app"));
	assert_false(selects("@build/app", "f", "/src/rebuild/app"));
	assert_false(selects("@/lib/*", "f", LIBC));
}

static void a_path_may_take_detours(void **state)
{
	(void)state;
	assert_true(selects("@/app/lib/libfoo.so", "f", "/app/bin/../lib/libfoo.so.1"));
	assert_true(selects("@bin/../lib/libfoo.so", "f", "/app/bin/../lib/libfoo.so.1"));
	assert_true(selects("@../../lib/libfoo.so", "f", "/app/lib/libfoo.so.1"));
	assert_true(selects("@/app/a/b/../.././lib//*", "f", "/app/lib/libfoo.so.1"));
	assert_false(selects("@app/bin/libfoo.so", "f", "/app/bin/../libfoo.so"));
	assert_false(selects("@../old/libfoo.so", "f", "/app/new/libfoo.so"));
	assert_false(selects("@/../lib/libfoo.so", "f", "/app/lib/libfoo.so"));
}

static void an_unknown_object_may_be_selected_but_not_excluded(void **state)
{
	(void)state;
	assert_true(selects("f@libfoo", "f", NULL));
	assert_true(selects("f !f@libc", "f", NULL));
	assert_false(selects("f !f@libc", "f", LIBC));
}

static void clones_go_by_their_source_name(void **state)
{
	(void)state;
	assert_true(selects("parse", "parse.constprop.0.isra.12", NULL));
	assert_true(selects("parse", "_ZL5parsei.llvm.1234567", NULL));
	assert_false(selects("parse", "parse.cold", NULL));
	assert_false(selects("parse", "_Z5parsei.cold.1", NULL));
	assert_int_equal(pattern_symbol_bytes("f.part.0.lto_priv.1"), 1);
	assert_int_equal(pattern_symbol_bytes("f.0"), 3);
}

static void only_mangled_patterns_see_mangled_text(void **state)
{
	(void)state;
	assert_true(selects("_Z3fooi", "_Z3fooi", NULL));
	assert_false(selects("_Z3fooi", "_Z3food", NULL));
	assert_true(selects("_ZN2ns*", "_ZN2ns1fEv", NULL));
	assert_true(selects("ns::*", "_ZN2ns1C1fEv", NULL));
	assert_false(selects("*alloc*", "_Z1f9allocator", NULL));
	assert_false(selects("f", "_ZN2ns1fEv", NULL));
}

static void a_backslash_quotes_any_character(void **state)
{
	(void)state;
	for (int code = ' '; code <= '~'; code++) {
		const char c = (char)code;
		char symbols[][4] = { { 'a', c, 'b' }, { c, 'b' } };
		char texts[][5] = { { 'a', '\\', c, 'b' }, { '\\', c, 'b' } };

		for (size_t i = 0; i < COUNT_OF(texts); i++)
			if (count(texts[i]) != 1 || !selects(texts[i], symbols[i], LIBC) ||
			    selects(texts[i], "a\tb", LIBC))
				fail_msg("%s", texts[i]);
	}
	assert_true(selects("V::operator\\*", "_ZN1VmlEl", NULL));
	assert_false(selects("V::operator\\*", "_ZN1VplEl", NULL));
	assert_true(selects("f\\(char\\*\\,\\ int\\)", "_Z1fPci", NULL));
	assert_true(selects("a\\,*", "a,b", NULL));
}

static void the_name_in_the_source_selects_the_linked_one(void **state)
{
	(void)state;
	assert_true(selects("open", "__open64_2", LIBC));
	assert_true(selects("readdir_r", "readdir64_r", LIBC));
	assert_true(selects("sscanf", "__isoc23_sscanf", LIBC));
	assert_true(selects("__solver_MOD_*", "__solver_MOD_relax", NULL));
	assert_true(selects("relax", "__solver_MOD_relax", NULL));
	assert_true(selects("dgemm", "dgemm_", NULL));
	assert_false(selects("* !read", "__read_chk", LIBC));
	assert_false(selects("open64", "open", LIBC));
	assert_false(selects("crc", "crc64", NULL));
	assert_false(selects("MPI_Send", "mpi_send_", NULL));
}

static void members_narrow_a_pattern(void **state)
{
	(void)state;
	assert_true(selects("f(int),=_Z1fd", "_Z1fi", LIBC));
	assert_true(selects("f(int),=_Z1fd", "_Z1fc", LIBC));
	assert_false(selects("f(int),=_Z1fd", "_Z1fd.isra.0", LIBC));
	assert_false(selects("f,!f(int),=_Z1fi", "_Z1fi", LIBC));
	assert_true(selects("f,!f(int),=_Z1fi", "_Z1fd", LIBC));
	assert_true(selects("f,=g", "g", LIBC));
	assert_true(selects("*@a.c,=g@app", "g", "/app"));
	assert_false(selects("*@a.c,=g@app", "g", LIBC));
}

static void a_member_is_never_a_wildcard(void **state)
{
	CLEANUP(release) struct pattern_list list = parse("=*,=!*,=@app");

	(void)state;
	assert_int_equal(list.count, 3);
	for (size_t i = 0; i < list.count; i++)
		assert_false(pattern_matches(&list.patterns[i], "g", "/app"));
	assert_true(selects("=*", "*", LIBC));
}

static void slips_are_counted(void **state)
{
	(void)state;
	assert_int_equal(distance("mallco", "malloc"), 2);
	assert_int_equal(distance("MALLOC", "malloc"), 2);
	assert_int_equal(distance("sqlite_stp", "sqlite3_step"), 3);
	assert_int_equal(distance("ns::prase", "_ZN2ns5parseEv"), 2);
	assert_true(distance("work", "_ZN2ns4workEv") < distance("work", "fork"));
	assert_int_equal(distance("work", "work"), 0);
	assert_int_equal(distance("free", "read"), PATTERN_FAR);
	assert_int_equal(distance("mallo*", "malloc"), PATTERN_FAR);
}

static void add_random_pieces(struct random *random, char *out, const char *const *pieces,
			      size_t choices)
{
	out += strlen(out);
	for (uint64_t left = 1 + random_below(random, 5); left; left--)
		out = stpcpy(out, pieces[random_below(random, choices)]);
}

static const char *const pieces[] = { "a", "b", "c", "*", "?", "[ab]", "[!a]", "[b-c]" };
#define LETTER_PIECES 3

static void globs_agree_with_fnmatch(void **state)
{
	struct random random = random_seeded(1);

	(void)state;
	for (int round = 0; round < 50000; round++) {
		char glob[64] = "";
		char text[64] = "";

		add_random_pieces(&random, glob, pieces, COUNT_OF(pieces));
		add_random_pieces(&random, text, pieces, LETTER_PIECES);
		if (glob_matches(span_of(glob), span_of(text)) != !fnmatch(glob, text, 0))
			fail_msg("%s against %s", glob, text);
	}
}

static void a_wildcard_stands_for_a_whole_character(void **state)
{
	(void)state;
	assert_true(selects("gr??e", "größe", NULL));
	assert_true(selects("gr[äöü]ße", "größe", NULL));
	assert_true(selects("[一-龥]?", "計算", NULL));
	assert_false(selects("gr???e", "größe", NULL));
	assert_false(selects("gr[ä]*", "größe", NULL));
	assert_false(selects("*[!ö]", "ö", NULL));
}

static void the_index_finds_what_a_plain_walk_finds(void **state)
{
	struct random random = random_seeded(2);

	(void)state;
	for (int round = 0; round < 2000; round++) {
		char text[2048] = "";
		char symbol[64] = "";
		const struct pattern *match = NULL;

		for (int i = 0; i < 40; i++) {
			add_random_pieces(&random, text, pieces,
					  i % 4 ? LETTER_PIECES : COUNT_OF(pieces));
			text[strlen(text)] = ',';
		}
		add_random_pieces(&random, symbol, pieces, LETTER_PIECES);

		CLEANUP(release) struct pattern_list list = parse(text);
		AUTO_FREE char *linked = round % 2
						 ? memory_format("_Z%zu%sv", strlen(symbol), symbol)
						 : memory_copy_string(symbol);

		for (size_t i = 0; i < list.count; i++) {
			if (!pattern_matches(&list.patterns[i], symbol, NULL))
				continue;
			match = pattern_list_next_match(&list, match, linked, NULL);
			assert_ptr_equal(match, &list.patterns[i]);
		}
		assert_null(pattern_list_next_match(&list, match, linked, NULL));
	}
}

static void a_name_that_does_not_decode_goes_by_its_mangled_text(void **state)
{
	(void)state;
	assert_true(selects("_*", "_ZN3BoxIZL1", NULL));
	assert_false(selects("*,!_*", "_ZN3BoxIZL1", NULL));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_name_that_does_not_decode_goes_by_its_mangled_text),
		cmocka_unit_test(lists_split_as_people_type_them),
		cmocka_unit_test(an_exclusion_wins_wherever_it_stands),
		cmocka_unit_test(a_library_is_named_without_its_version),
		cmocka_unit_test(a_library_with_a_slash_is_a_path),
		cmocka_unit_test(a_path_may_take_detours),
		cmocka_unit_test(an_unknown_object_may_be_selected_but_not_excluded),
		cmocka_unit_test(clones_go_by_their_source_name),
		cmocka_unit_test(only_mangled_patterns_see_mangled_text),
		cmocka_unit_test(a_backslash_quotes_any_character),
		cmocka_unit_test(the_name_in_the_source_selects_the_linked_one),
		cmocka_unit_test(members_narrow_a_pattern),
		cmocka_unit_test(a_member_is_never_a_wildcard),
		cmocka_unit_test(slips_are_counted),
		cmocka_unit_test(globs_agree_with_fnmatch),
		cmocka_unit_test(a_wildcard_stands_for_a_whole_character),
		cmocka_unit_test(the_index_finds_what_a_plain_walk_finds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
