#include "export/html/page.h"
#include "base/digits.h"
#include "base/words.h"
#include "export/html/shell.h"
#include "table/escape.h"
#include "table/list.h"
#include "table/numbers.h"

#define LARGE_CHUNK_BYTES (1 << 20)

/* JavaScript holds no larger integer exactly. */
#define LARGEST_EXACT (1LL << 53)
/* The page shows three digits of a smaller number, and all of a larger one up to the second. */
#define WHOLE_FROM 1000
#define ABBREVIATED_FROM 100000
#define PERCENT_DECIMALS 2
#define MOST_DECIMALS 9

/* As page/numbers.js knows them. Without a default, the compiler points out a new style. */
static const char *style_name(enum style style)
{
	switch (style) {
	case STYLE_TEXT:
		break;
	case STYLE_DATA:
		return "data";
	case STYLE_LINES:
	case STYLE_SENTENCE:
		return "sentence";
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

static size_t index_in(struct page_list *list, const char *text)
{
	uintptr_t kept = (uintptr_t)intern_string(&list->items, text, SIZE_MAX);
	size_t place = map_get(&list->places, kept);

	if (!place)
		map_set(&list->places, kept, place = list->items.items.count);
	return place - 1;
}

static void page_list_deinit(struct page_list *list)
{
	intern_deinit(&list->items);
	map_deinit(&list->places);
}

static struct page *page_of(struct document *document)
{
	return (struct page *)document;
}

static void put_text(struct page *page, const char *text)
{
	struct words index;

	*digits_put(index.text, (int64_t)index_in(&page->texts, text)) = '\0';
	json_put(&page->document.json, NULL, datum_text(index.text));
}

static bool is_too_large(struct datum datum)
{
	if (datum.kind == DATUM_UNSIGNED)
		return datum.count > LARGEST_EXACT;
	return datum.kind == DATUM_INTEGER &&
	       (datum.integer > LARGEST_EXACT || datum.integer < -LARGEST_EXACT);
}

static bool is_shown_as_time(enum style style, enum unit unit)
{
	return style == STYLE_NS ||
	       (unit == UNIT_NS && (style == STYLE_DURATION || style == STYLE_MEAN));
}

/*
 * Digits that are never shown would double the size of the page. They are cut off, since a number
 * that is rounded twice can end in another digit than the report's.
 */
static void put_number(struct json_writer *json, struct datum datum, enum style style,
		       enum unit unit)
{
	const int least_decimals = style == STYLE_PERCENT ? PERCENT_DECIMALS : 0;
	double number = datum.number;
	int decimals = 0;
	struct words text;

	if (datum.kind != DATUM_NUMBER || fabs(number) > LARGEST_EXACT) {
		json_put(json, NULL, datum);
		return;
	}
	if (!is_shown_as_time(style, unit) && !least_decimals && fabs(number) >= WHOLE_FROM &&
	    fabs(number) < ABBREVIATED_FROM)
		number = round(number);
	for (; (fabs(number) < WHOLE_FROM || decimals < least_decimals) &&
	       number != trunc(number) && decimals < MOST_DECIMALS;
	     decimals++)
		number *= 10;

	char *end = digits_put(text.text, (int64_t)number);

	*(decimals ? digits_put(stpcpy(end, "e-"), decimals) : end) = '\0';
	json_put_literal(json, NULL, text.text);
}

/* A text is its index in quotes, and a marked number is [mark, number]. */
static void put_cell(struct page *page, struct datum datum, enum style style)
{
	struct json_writer *json = &page->document.json;
	AUTO_FREE char *list = datum_is_list(datum) ? list_brief(datum.list) : NULL;

	datum = list ? datum_text(list) : datum_flat(datum);
	if (datum.kind == DATUM_TEXT) {
		put_text(page, datum.text);
	} else if (is_too_large(datum)) {
		put_text(page, number_plain(&datum).text);
	} else if (datum.kind == DATUM_NONE || !datum.mark) {
		put_number(json, datum, style, page->document.unit);
	} else {
		json_open(json, NULL, '[');
		json_put(json, NULL, datum_text((char[]){ datum.mark, '\0' }));
		put_number(json, datum, style, page->document.unit);
		json_close(json, ']');
	}
}

/* A block is a list that begins with its kind. */
static void open_block(struct document *document, const char *kind)
{
	json_open(&document->json, NULL, '[');
	json_put(&document->json, NULL, datum_text(kind));
}

static void close_block(struct document *document)
{
	json_close(&document->json, ']');
}

static void line(struct document *document, const char *text)
{
	open_block(document, "line");
	put_text(page_of(document), text);
	close_block(document);
}

static void field(struct document *document, const char *key, struct datum datum)
{
	open_block(document, "field");
	put_text(page_of(document), key);
	put_cell(page_of(document), datum, STYLE_PLAIN);
	close_block(document);
}

/* A layout is the indices of texts: the table's key, and each column's key, heading and style. */
static size_t layout_of(struct page *page, const struct table *table)
{
	AUTO_FREE char *layout = memory_format("%zu", index_in(&page->texts, table->key));

	for (size_t i = 0; i < table->column_count; i++) {
		const struct column *column = &table->columns[i];
		size_t key = index_in(&page->texts, column->key);
		size_t heading = index_in(&page->texts, column->heading ?: "");

		words_append(&layout, " %zu,%zu,%zu", key, heading,
			     index_in(&page->texts, style_name(column->style)));
	}
	return index_in(&page->layouts, layout);
}

/* Within a chunk, a key or a heading at the same address is the same text. */
static void begin_table(struct document *document)
{
	struct page *page = page_of(document);
	const struct table *table = &document->table;
	uint64_t hash = word_hash((uintptr_t)table->key);

	for (const struct column *at = table->columns; at < table->columns + table->column_count;
	     at++)
		hash = word_hash(word_hash(hash + (uintptr_t)at->key) + (uintptr_t)at->heading) +
		       2 * at->style;
	if (!map_get(&page->recent_layouts, hash | 1))
		map_set(&page->recent_layouts, hash | 1, layout_of(page, table) + 1);
	open_block(document, "table");
	json_put(&document->json, NULL, datum_count(map_get(&page->recent_layouts, hash | 1) - 1));
}

static void row(struct document *document, const struct datum *data)
{
	json_open(&document->json, NULL, '[');
	for (size_t i = 0; i < document->table.column_count; i++)
		put_cell(page_of(document), data[i], document->table.columns[i].style);
	json_close(&document->json, ']');
}

static const struct format format_page = {
	.name = "html",
	.is_for_people = true,
	.line = line,
	.field = field,
	.begin_table = begin_table,
	.row = row,
	.end_table = close_block,
};

void page_begin(struct page *page, FILE *stream, const char *kind, enum unit unit)
{
	*page = (struct page){ .document = { .format = &format_page, .unit = unit },
			       .stream = stream };
	shell_begin(stream);
	page_begin_chunk(page, "page");
	field(&page->document, "kind", datum_text(kind));
	field(&page->document, "unit", datum_text(unit_names[unit]));
	field(&page->document, "version", datum_text(TSCPROF_VERSION));
	page_end_chunk(page, CHUNK_PLAIN);
}

void page_begin_chunk(struct page *page, const char *name_format, ...)
{
	va_list arguments;

	va_start(arguments, name_format);
	page->chunk_name = memory_vformat(name_format, arguments);
	va_end(arguments);
	page->document.json = (struct json_writer){
		.stream = memory_check(open_memstream(&page->chunk, &page->chunk_bytes)),
		.is_tight = true,
	};
	json_open(&page->document.json, NULL, '[');
}

void page_end_chunk(struct page *page, enum chunk_form form)
{
	struct json_writer *json = &page->document.json;

	json_close(json, ']');
	if (ferror(json->stream) || fclose(TAKE(json->stream)))
		memory_exhausted();
	if (form == CHUNK_PLAIN ||
	    (form == CHUNK_FIRST_SEEN && page->chunk_bytes <= LARGE_CHUNK_BYTES))
		shell_add_plain(page->stream, page->chunk_name, page->chunk);
	else
		shell_add_packed(page->stream, page->chunk_name, page->chunk, page->chunk_bytes);
	page->earlier_bytes += page->chunk_bytes;
	map_deinit(&page->recent_layouts);
	page->recent_layouts = (struct map){ 0 };
	free(page->chunk);
	free(page->chunk_name);
}

size_t page_bytes(const struct page *page)
{
	FILE *chunk = page->document.json.stream;

	return page->earlier_bytes + (chunk ? ftell(chunk) : 0);
}

void page_open_section(struct page *page, const char *key)
{
	open_block(&page->document, "section");
	put_text(page, key);
}

void page_close_section(struct page *page)
{
	close_block(&page->document);
}

void page_add_lines(struct page *page, const char *key, const string_array *lines)
{
	page_open_section(page, key);
	ARRAY_EACH(text, lines)
		line(&page->document, *text);
	page_close_section(page);
}

void page_begin_subjects(struct page *page)
{
	static const struct column columns[] = { COLUMN("name", "", STYLE_TEXT, 0),
						 COLUMN("region", "", STYLE_PLAIN, 0) };

	document_begin_table(&page->document, TABLE("subjects", columns));
}

void page_add_subject(struct page *page, const char *name, bool is_region)
{
	document_row(&page->document,
		     (struct datum[]){ datum_text(name), datum_boolean(is_region) });
}

/* They stay plain, so that a name can be found in the file. */
static void put_list(struct page *page, const char *name, struct page_list *list)
{
	page_begin_chunk(page, "%s", name);
	INTERN_EACH(const char, text, &list->items) {
		AUTO_FREE char *escaped = escape_for_terminal(text);

		json_put(&page->document.json, NULL, datum_text(escaped));
	}
	page_end_chunk(page, CHUNK_PLAIN);
	page_list_deinit(list);
}

void page_end(struct page *page)
{
	put_list(page, "layouts", &page->layouts);
	put_list(page, "texts", &page->texts);
	shell_end(page->stream);
}
