#include "views/report/row_view.h"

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
	row_view_order(view, column, *sort == '-', options);
	error = choose_columns(view, &known, options->columns, is_for_people);
	if (options->sort && is_for_people)
		insist_on(view, column);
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
