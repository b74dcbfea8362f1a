#include "profile/selection.h"
#include "base/words.h"
#include "symbols/signature.h"
#include <string.h>

void selection_add(struct selection *selection, const char *expression)
{
	ARRAY_ADD(&selection->expressions, expression);
	words_append(&selection->text, "%s%s", selection->text ? "," : "", expression);
	free(selection->storage);
	selection->storage = memory_zeroed(pattern_list_bytes(selection->text), 1);
	pattern_list_init(&selection->list, selection->text, selection->storage);
	selection->list.has_details_of = signature_matches;
	for (size_t i = 0; i < selection->list.count; i++)
		selection->has_sources |= selection->list.patterns[i].is_source;
}

void selection_deinit(struct selection *selection)
{
	ARRAY_FREE(&selection->expressions);
	free(selection->text);
	free(selection->storage);
}

bool selection_includes(const struct selection *selection, const char *symbol,
			const char *printed_name, const char *object_path)
{
	if (!selection || !selection->text)
		return true;
	if (pattern_list_excludes(&selection->list, symbol, object_path))
		return false;
	/* A region's name may hold spaces, commas or anything else. */
	ARRAY_EACH(expression, &selection->expressions)
		if (!strcmp(*expression, printed_name))
			return true;
	return !selection->list.selects ||
	       pattern_list_next_match(&selection->list, NULL, symbol, object_path);
}

bool selection_matches_source(const struct pattern *pattern, const char *symbol, const char *source)
{
	return source && pattern_matches(pattern, symbol, source) &&
	       (!pattern->has_details || signature_matches(pattern, symbol));
}

bool selection_includes_code(const struct selection *selection, const char *symbol,
			     const char *printed_name, const char *object_path, uint64_t address,
			     const char *source)
{
	const struct pattern_list *list = selection ? &selection->list : NULL;
	bool is_found = false;

	for (size_t i = 0;
	     list && (selection->has_sources || list->has_addresses) && i < list->count; i++) {
		const struct pattern *pattern = &list->patterns[i];

		if (pattern->is_source ? !selection_matches_source(pattern, symbol, source)
				       : !address || pattern->address != address ||
						 !pattern_matches_object(pattern, object_path))
			continue;
		if (pattern->excludes)
			return false;
		is_found = true;
	}
	return is_found ? !pattern_list_excludes(list, symbol, object_path)
			: selection_includes(selection, symbol, printed_name, object_path);
}
