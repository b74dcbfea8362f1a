/* Sorts rows by a column, cuts them, and then brings each function's rows together. */
#include "views/report/row_view.h"

struct sortable {
	const struct row *row;
	struct datum datum;
	int direction;	       /* 1 for ascending */
	size_t function_place; /* of the function's first row */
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
		       ?: COMPARE(left->place, right->place);
}

static struct sortable sortable_of(const struct row_view *view, const struct row_column *column,
				   size_t index)
{
	struct words buffer;
	struct sortable item = { .row = row_table_at(&view->profile->rows, index), .place = index };

	item.datum = row_column_read(column, view->profile, item.row, &buffer);
	/* A group of values reads as text, but sorts as a number. */
	if (item.datum.kind == DATUM_TEXT && item.datum.text == buffer.text)
		item.datum = datum_integer(item.row->part.number);
	return item;
}

void row_view_order(struct row_view *view, const struct row_column *column, bool is_reversed,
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
		item->place = row->part.kind && !options->sort ? row->part.number : (int64_t)i;
	}
	ARRAY_SORT(&items, compare_places);
	ARRAY_EACH(item, &items)
		ARRAY_ADD(&view->rows, item->row);
}
