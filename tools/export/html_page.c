#include "export/html_page.h"
#include "table/escape.h"

struct page_text {
	const char *string; /* of the profile's registry */

	size_t index;
};

/* As page/cells.js knows them. Without a default, the compiler points out a new style. */
static const char *style_name(enum style style)
{
	switch (style) {
	case STYLE_TEXT:
	case STYLE_DATA:
	case STYLE_SENTENCE:
	case STYLE_LINES:
		break;
	case STYLE_PLAIN:
		return "plain";
	case STYLE_COUNT:
		return "count";
	case STYLE_AMOUNT:
		return "amount";
	case STYLE_DURATION:
		return "duration";
	case STYLE_MEAN:
		return "mean";
	case STYLE_NS:
		return "ns";
	case STYLE_PERCENT:
		return "percent";
	case STYLE_RATIO:
		return "ratio";
	}
	return "text";
}

static size_t index_of(struct html_page *page, const char *string)
{
	struct page_text key = { .string = registry_string(&page->profile->registry, string) };
	bool is_new;
	struct page_text *text = INTERN(&page->texts, &key, index, &is_new);

	if (is_new)
		text->index = page->texts.items.count - 1;
	return text->index;
}

/* A text is {"t": its index}, and a marked number is {"n": the number, "m": the mark}. */
void html_put(struct html_page *page, const char *key, struct datum datum)
{
	struct json_writer *json = &page->json;

	if (datum.kind == DATUM_NONE || (datum.kind != DATUM_TEXT && !datum.mark)) {
		json_put(json, key, datum);
		return;
	}
	json_open(json, key, '{');
	if (datum.kind == DATUM_TEXT) {
		json_put(json, "t", datum_count(index_of(page, datum.text)));
	} else {
		json_put(json, "n", datum);
		json_put(json, "m", datum_text((char[]){ datum.mark, '\0' }));
	}
	json_close(json, '}');
}

void html_put_column(struct html_page *page, const struct column *column, bool is_extra)
{
	json_open(&page->json, NULL, '{');
	html_put(page, "key", datum_text(column->key));
	html_put(page, "heading", datum_text(column->heading));
	json_put(&page->json, "style", datum_text(style_name(column->style)));
	json_put(&page->json, "isExtra", datum_boolean(is_extra));
	json_close(&page->json, '}');
}

void html_put_texts(struct html_page *page)
{
	json_open(&page->json, "texts", '[');
	ARRAY_EACH(text, &page->texts.items) {
		AUTO_FREE char *escaped = escape_for_terminal(((struct page_text *)*text)->string);

		json_break(&page->json);
		json_put(&page->json, NULL, datum_text(escaped));
	}
	json_close(&page->json, ']');
}

void html_section_begin(struct html_page *page, const char *title, const struct column *columns,
			size_t count)
{
	page->column_count = count;
	json_open(&page->json, NULL, '{');
	html_put(page, "title", datum_text(title));
	json_open(&page->json, "columns", '[');
	for (size_t i = 0; i < count; i++)
		html_put_column(page, &columns[i], false);
	json_close(&page->json, ']');
	json_open(&page->json, "functions", '[');
}

static void end_function(struct html_page *page)
{
	if (page->has_open_function) {
		json_close(&page->json, ']');
		json_close(&page->json, '}');
	}
	page->has_open_function = false;
}

void html_section_function(struct html_page *page, const struct function *function,
			   const char *remark)
{
	end_function(page);
	json_break(&page->json);
	json_open(&page->json, NULL, '{');
	html_put(page, "name", datum_text(function->name));
	if (function->is_region)
		html_put(page, "isRegion", datum_boolean(true));
	if (remark)
		html_put(page, "note", datum_text(remark));
	json_open(&page->json, "rows", '[');
	page->has_open_function = true;
}

void html_section_row(struct html_page *page, const struct datum *data)
{
	json_open(&page->json, NULL, '[');
	for (size_t i = 0; i < page->column_count; i++)
		html_put(page, NULL, data[i]);
	json_close(&page->json, ']');
}

void html_section_end(struct html_page *page)
{
	end_function(page);
	json_close(&page->json, ']');
	json_close(&page->json, '}');
}
