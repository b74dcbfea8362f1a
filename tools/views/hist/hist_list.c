#include "views/hist/buckets.h"
#include "views/hist/hist_view.h"

static const struct column bucket_columns[] = {
	{ .key = "from" },  { .key = "to" },	    { .key = "calls" },
	{ .key = "total" }, { .key = "estimated" },
};

/* `data` has room for a whole line of the table, which begins with the row's labels. */
static void list_row(const struct row_view *view, const struct row *row,
		     const bucket_array *buckets, struct datum *data, struct document *document)
{
	AUTO_FREE struct words *buffers = memory_zeroed(view->columns.count, sizeof(*buffers));
	size_t labels = 0;

	ARRAY_EACH(column, &view->columns) {
		if (column->is_label) {
			data[labels] =
				row_column_read(column, view->profile, row, &buffers[labels]);
			labels++;
		}
	}
	ARRAY_EACH(bucket, buckets) {
		struct datum figures[COUNT_OF(bucket_columns)] = {
			datum_number(bucket->from),
			datum_number(bucket->to),
			datum_number(bucket->calls),
			datum_number(bucket->sum),
			datum_boolean(row->figures.is_estimate),
		};

		memcpy(&data[labels], figures, sizeof(figures));
		document_row(document, data);
	}
}

void hist_view_list(const struct row_view *view, size_t bucket_limit, struct document *document)
{
	AUTO_ARRAY ARRAY(struct column) columns = { 0 };
	AUTO_ARRAY bucket_array buckets = { 0 };

	ARRAY_EACH(column, &view->columns)
		if (column->is_label)
			ARRAY_ADD(&columns, column->column);
	for (size_t i = 0; i < COUNT_OF(bucket_columns); i++)
		ARRAY_ADD(&columns, bucket_columns[i]);

	AUTO_FREE struct datum *data = memory_zeroed(columns.count, sizeof(*data));

	document_begin_table(document,
			     (struct table){ "buckets", columns.items, columns.count, false });
	ARRAY_EACH(row, &view->rows) {
		buckets_fill(&buckets, &(*row)->figures, bucket_limit);
		list_row(view, *row, &buckets, data, document);
	}
	document_end_table(document);
}
