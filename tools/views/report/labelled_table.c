#include "views/report/labelled_table.h"

void labelled_table_begin(struct labelled_table *table, const struct row_view *view,
			  struct table figures, struct document *document)
{
	*table = (struct labelled_table){ .view = view, .document = document };
	ARRAY_EACH(column, &view->columns)
		if (column->is_label)
			ARRAY_ADD(&table->columns, column->column);
	/* Labels are repeated in every row, so each gets one line. */
	ARRAY_EACH(column, &table->columns)
		column->style = column->style == STYLE_LINES ? STYLE_DATA : column->style;
	table->label_count = table->columns.count;
	for (size_t i = 0; i < figures.column_count; i++)
		ARRAY_ADD(&table->columns, figures.columns[i]);
	table->data = memory_zeroed(table->columns.count, sizeof(*table->data));
	table->buffers = memory_zeroed(table->columns.count, sizeof(*table->buffers));
	document_begin_table(document, (struct table){ figures.key, table->columns.items,
						       table->columns.count, false });
}

void labelled_table_choose(struct labelled_table *table, const struct row *row)
{
	size_t label = 0;

	ARRAY_EACH(column, &table->view->columns) {
		if (column->is_label) {
			table->data[label] = row_column_read(column, table->view->profile, row,
							     &table->buffers[label]);
			label++;
		}
	}
}

void labelled_table_add(struct labelled_table *table, const struct datum *figures)
{
	memcpy(&table->data[table->label_count], figures,
	       (table->columns.count - table->label_count) * sizeof(*figures));
	document_row(table->document, table->data);
}

void labelled_table_end(struct labelled_table *table)
{
	document_end_table(table->document);
	ARRAY_FREE(&table->columns);
	free(table->data);
	free(table->buffers);
}
