#include "views/report/row_view.h"
#include "table/list.h"
#include "table/numbers.h"
#include "views/report/summary.h"

struct sortable {
	const struct row *row;
	struct datum datum;
	int direction;	       /* 1 for ascending */
	size_t function_place; /* of the function's first row */
	int64_t number;	       /* its rank or value, if it is to be ordered by that */
	int64_t place;	       /* among the function's rows */
};

static int compare_data(const void *left_item, const void *right_item)
{
	const struct sortable *left = left_item;
	const struct sortable *right = right_item;

	/* A row without a value comes last in either direction. */
	return COMPARE(left->datum.kind == DATUM_NONE, right->datum.kind == DATUM_NONE) ?:
	       left->direction * datum_compare(&left->datum, &right->datum) ?:
	       COMPARE(right->row->figures.calls, left->row->figures.calls) ?:
	       strcmp(left->row->function->name, right->row->function->name) ?:
									   COMPARE(left->place, right->place);
}

static int compare_places(const void *left_item, const void *right_item)
{
	const struct sortable *left = left_item;
	const struct sortable *right = right_item;

	return COMPARE(left->function_place, right->function_place)
		       ?: COMPARE(left->number, right->number) ?: COMPARE(left->place, right->place);
}

static struct sortable sortable_of(const struct row_view *view, const struct row_column *column,
				   size_t index)
{
	struct words buffer;
	struct sortable item = { .row = row_table_at(&view->profile->rows, index), .place = index };

	item.datum = row_column_read(column, view->profile, item.row, &buffer);
	/* A group of values reads as text, but sorts as a number. */
	if (column->read_for_people && item.row->parts.of[column->key].kind)
		item.datum = datum_integer(item.row->parts.of[column->key].number);
	return item;
}

/*
 * Sorts the rows by a column, cuts them, and then brings each function's rows together. Numbers go
 * from large to small, and names from A to Z.
 */
static void order_rows(struct row_view *view, const struct row_column *column, bool is_reversed,
		       const struct view_options *options)
{
	AUTO_ARRAY ARRAY(struct sortable) items = { 0 };
	AUTO_MAP struct map first_places = { 0 };
	bool ascends = column->is_label || column->column.style == STYLE_TEXT;

	for (size_t i = 0; i < row_table_count(&view->profile->rows); i++)
		ARRAY_ADD(&items, sortable_of(view, column, i))->direction =
			ascends != is_reversed ? 1 : -1;
	ARRAY_SORT(&items, compare_data);
	if (options->top && options->top < items.count) {
		view->rows_left_out = items.count - options->top;
		items.count = options->top;
	}
	for (size_t i = 0; i < items.count; i++) {
		struct sortable *item = &items.items[i];
		const struct row *row = item->row;

		if (!map_get(&first_places, row->function->number))
			map_set(&first_places, row->function->number, i + 1);
		item->function_place = map_get(&first_places, row->function->number);
		/* Ranks and values read best in their own order. */
		item->place = (int64_t)i;
		item->number = row->parts.of[0].kind && !options->sort ? row->parts.of[0].number
								       : INT64_MAX;
	}
	ARRAY_SORT(&items, compare_places);
	ARRAY_EACH(item, &items)
		ARRAY_ADD(&view->rows, item->row);
}

#define LIST_SEPARATORS ", +"

static struct error *find(const row_column_array *known, const char *option, const char *name,
			  const struct row_column **column)
{
	AUTO_FREE char *keys = NULL;

	if ((*column = row_columns_find(known, name)))
		return NULL;
	ARRAY_EACH(each, known)
		words_append(&keys, "%s%s", keys ? ", " : "", each->column.key);
	return error_create("%s: this report has no column '%s'; it has %s", option, name, keys);
}

static bool is_empty(const struct row_view *view, const struct row_column *column)
{
	struct words buffer;

	ARRAY_EACH(row, &view->rows)
		if (row_column_read(column, view->profile, *row, &buffer).kind != DATUM_NONE)
			return false;
	return true;
}

/* A column that was asked for stays, however narrow the terminal. */
static void insist_on(struct row_view *view, const struct row_column *column)
{
	struct row_column *shown =
		(struct row_column *)row_columns_find(&view->columns, column->column.key);

	if (!shown)
		shown = ARRAY_ADD(&view->columns, *column);
	shown->column.dispensability = 0;
}

static struct error *choose_columns(struct row_view *view, const row_column_array *known,
				    const char *list, bool is_for_people)
{
	bool has_usual = !list || *list == '+';
	AUTO_FREE char *names = memory_copy_string(list ? list : "");
	char *rest;

	ARRAY_EACH(column, known) {
		bool is_usual =
			!is_for_people ||
			(!column->is_extra && !(column->hides_if_empty && is_empty(view, column)));

		if (column->is_label || (has_usual && is_usual))
			ARRAY_ADD(&view->columns, *column);
	}
	for (char *name = strtok_r(names, LIST_SEPARATORS, &rest); name;
	     name = strtok_r(NULL, LIST_SEPARATORS, &rest)) {
		const struct row_column *column;
		struct error *error = find(known, "--columns", name, &column);

		if (error)
			return error;
		insist_on(view, column);
	}
	return NULL;
}

/* A program has thousands of stacks, and each takes many lines. */
#define USUAL_STACKS 20

struct error *row_view_init(struct row_view *view, const struct profile *profile,
			    const struct view_options *options, bool is_for_people)
{
	AUTO_ARRAY row_column_array known = { 0 };
	const char *sort = options->sort ? options->sort : "total";
	const struct row_column *column;

	*view = (struct row_view){ .profile = profile };
	row_columns_list(profile, &known);

	struct error *error = find(&known, "--sort", sort + (*sort == '-'), &column);

	if (error)
		return error;
	struct view_options limited = *options;

	if (is_for_people && !limited.top && split_keys_have(&profile->options.by, &split_by_stack))
		limited.top = USUAL_STACKS;
	order_rows(view, column, *sort == '-', &limited);
	error = choose_columns(view, &known, options->columns, is_for_people);
	if (options->sort && is_for_people)
		insist_on(view, column);
	ARRAY_EACH(shown, &view->columns)
		if (is_for_people && shown->read_for_people)
			shown->read = shown->read_for_people;
	return error;
}

void row_view_deinit(struct row_view *view)
{
	ARRAY_FREE(&view->columns);
	ARRAY_FREE(&view->rows);
}

void row_view_print(const struct row_view *view, struct document *document)
{
	size_t count = view->columns.count;
	AUTO_FREE struct column *columns = memory_zeroed(count, sizeof(*columns));
	AUTO_FREE struct datum *data = memory_zeroed(count, sizeof(*data));
	AUTO_FREE struct words *buffers = memory_zeroed(count, sizeof(*buffers));

	for (size_t i = 0; i < count; i++)
		columns[i] = view->columns.items[i].column;
	document_begin_table(document, (struct table){ "functions", columns, count, false });
	ARRAY_EACH(row, &view->rows) {
		for (size_t i = 0; i < count; i++)
			data[i] = row_column_read(&view->columns.items[i], view->profile, *row,
						  &buffers[i]);
		document_row(document, data);
	}
	document_end_table(document);
	if (view->rows_left_out)
		document_line(document, "%s not shown",
			      words_count(view->rows_left_out, "more row").text);
}

static bool is_in_title(const struct row_column *column)
{
	static const char *const keys[] = { "calls", "mean", "p50", "p99", "max" };

	return column->is_label || names_find(keys, COUNT_OF(keys), column->column.key) >= 0;
}

void row_view_print_title(const struct row_view *view, const struct row *row,
			  struct document *document)
{
	AUTO_FREE char *title = memory_copy_string(row->function->name);

	for (size_t i = 1; i < view->columns.count; i++) {
		const struct row_column *column = &view->columns.items[i];
		struct words buffer;
		struct datum datum = row_column_read(column, view->profile, row, &buffer);

		AUTO_FREE char *list = datum.kind == DATUM_LIST ? list_brief(datum.list) : NULL;

		datum = list ? datum_text(list) : datum;
		if (is_in_title(column) && datum.kind != DATUM_NONE)
			words_append(&title, SUMMARY_SEPARATOR "%s %s", column->column.key,
				     datum.kind == DATUM_TEXT
					     ? datum.text
					     : number_styled(&datum, column->column.style,
							     document->unit)
						       .text);
	}
	document_paragraph(document);
	document_line(document, "%s%s", title,
		      row->figures.timed ? "" : SUMMARY_SEPARATOR "none timed");
}
