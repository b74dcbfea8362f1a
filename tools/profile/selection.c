#include "profile/selection.h"
#include "base/words.h"
#include <string.h>

void selection_add(struct selection *selection, const char *expression)
{
	ARRAY_ADD(&selection->expressions, expression);
	words_append(&selection->text, "%s%s", selection->text ? "," : "", expression);
	free(selection->storage);
	selection->storage = memory_zeroed(pattern_list_bytes(selection->text), 1);
	pattern_list_init(&selection->list, selection->text, selection->storage);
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
