#include "table/list.h"
#include "base/words.h"
#include "symbols/abbreviate.h"
#include <string.h>

#define SEPARATOR " < "
#define BRIEF_ITEMS 6

char *list_whole(struct datum list)
{
	char *text;
	size_t bytes;
	FILE *stream = memory_check(open_memstream(&text, &bytes));

	for (const struct list_item *item = list.list; item; item = item->next)
		fprintf(stream, "%s%s", list_item_text(item, list.kind) ?: "",
			item->next ? SEPARATOR : "");
	fclose(stream);
	return memory_check(text);
}

char *list_brief(const struct list_item *list)
{
	char *text = memory_copy_string("");
	size_t count = 0;

	for (list = list_major_from(list); list; list = list_next_major(list)) {
		AUTO_FREE char *name = count < BRIEF_ITEMS ? abbreviate_to_name(list->text) : NULL;

		if (name)
			words_append(&text, "%s%s", count ? SEPARATOR : "", name);
		count++;
	}
	if (count > BRIEF_ITEMS)
		words_append(&text, SEPARATOR "%zu more", count - BRIEF_ITEMS);
	return text;
}

int list_compare(const struct list_item *left, const struct list_item *right)
{
	for (; left && right && left != right; left = left->next, right = right->next) {
		int order = strverscmp(left->text, right->text)
				    ?: strverscmp(left->detail ?: "", right->detail ?: "");

		if (order)
			return order;
	}
	return !!left - !!right;
}
