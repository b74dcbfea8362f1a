/*
 * Reads function symbols, one a line. Each must be printed readably, and what is printed must be
 * one pattern that selects it: as the preload matches, and as a report does. The pattern must also
 * leave out every namesake that is printed differently, but for one in C, whose parameters are
 * unknown.
 */
#include "base/intern.h"
#include "profile/selection.h"
#include "shared/select/plain_name.h"
#include "symbols/demangle.h"
#include <stdio.h>

/* Namesakes are compared in pairs, so only the latest few are kept. */
#define KEPT_NAMESAKES 4

struct family {
	const char *plain;

	const char *symbols[KEPT_NAMESAKES];
	size_t count;
};

static struct intern_table strings;
static struct intern_table families;
static bool accepts_hashes;

static const char *other_selected(const struct selection *selection, const char *symbol,
				  const char *name)
{
	const struct pattern *pattern = selection->list.patterns;
	struct family identity = { .plain = intern_string(&strings, pattern->plain, SIZE_MAX) };
	struct family *family = INTERN(&families, &identity, symbols, NULL);
	const char *found = NULL;

	for (size_t i = 0; i < KEPT_NAMESAKES && family->symbols[i] && pattern->has_details; i++) {
		AUTO_FREE char *other = demangle(family->symbols[i]);

		if (strcmp(other, name) != 0 && !strstr(name, "[abi:") && !strstr(other, "[abi:") &&
		    plain_name_is_mangled(span_of(family->symbols[i])) &&
		    pattern_list_next_match(&selection->list, NULL, family->symbols[i], NULL) &&
		    !strstr(name, "__cxx11") == !strstr(other, "__cxx11") &&
		    !strstr(name, "(anonymous") == !strstr(other, "(anonymous"))
			found = family->symbols[i];
	}
	family->symbols[family->count++ % KEPT_NAMESAKES] =
		intern_string(&strings, symbol, SIZE_MAX);
	return found;
}

static const char *fault_of(const char *symbol, const char *name)
{
	CLEANUP(selection_deinit) struct selection selection = { 0 };

	selection_add(&selection, name);

	struct pattern_list in_preload = selection.list;

	in_preload.has_details_of = NULL;
	if (plain_name_is_mangled(span_of(name)) || strstr(name, "_MOD_") || strstr(name, "$u") ||
	    (strstr(name, "(#") && !accepts_hashes))
		return "is not readable";
	if (selection.list.count != 1 || selection.list.patterns->is_glob)
		return "is not one exact pattern";
	if (!pattern_list_next_match(&in_preload, NULL, symbol, "/app"))
		return "does not select when recording";
	if (!pattern_list_next_match(&selection.list, NULL, symbol, "/app"))
		return "does not select when reading";
	return other_selected(&selection, symbol, name);
}

int main(int argc, char **argv)
{
	AUTO_FREE char *symbol = NULL;
	size_t count = 0;
	size_t faults = 0;

	accepts_hashes = argc > 1 && !strcmp(argv[1], "--accept-hashes");
	for (size_t capacity = 0; getline(&symbol, &capacity, stdin) > 0; count++) {
		symbol[strcspn(symbol, "@\n")] = '\0';

		AUTO_FREE char *name = demangle(symbol);
		const char *fault = fault_of(symbol, name);

		if (fault)
			printf("%s\n\t%s\n\t%s\n", fault, symbol, name);
		faults += fault != NULL;
	}
	printf("%zu names, %zu faults\n", count, faults);
	return faults || !count;
}
