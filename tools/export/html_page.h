/* The data of the HTML report, as JSON for the scripts in page/. All text is passed unescaped. */
#ifndef TSCPROF_TOOLS_EXPORT_HTML_PAGE_H
#define TSCPROF_TOOLS_EXPORT_HTML_PAGE_H

#include "export/export.h"
#include "table/json.h"
#include "views/report/row_columns.h"

struct html_page {
	const struct export_job *job;
	struct profile *profile; /* one row for each function, with its slowest calls */
	struct json_writer json;

	struct intern_table texts; /* C++ names are long, so each text is written only once. */
	size_t column_count;
	bool has_open_function;
};

void html_put(struct html_page *page, const char *key, struct datum datum);
void html_put_column(struct html_page *page, const struct column *column, bool is_extra);

/* Every text that the data refers to. Nothing can be put afterwards. */
void html_put_texts(struct html_page *page);

/*
 * A section is one more table in the pane of each function that it names:
 *
 *	html_section_begin, { html_section_function, html_section_row... }..., html_section_end
 */
void html_section_begin(struct html_page *page, const char *title, const struct column *columns,
			size_t count);
/* The function may be of another profile. The remark, shown below the table, may be NULL. */
void html_section_function(struct html_page *page, const struct function *function,
			   const char *remark);
void html_section_row(struct html_page *page, const struct datum *data);
void html_section_end(struct html_page *page);

/* A new section is one such function, and a row in html.c. */
struct error *html_add_sites(struct html_page *page);
struct error *html_add_slowest(struct html_page *page);
struct error *html_add_instructions(struct html_page *page);

/* The rest of the page. */
struct error *html_put_functions(struct html_page *page);
struct error *html_put_flame_graph(struct html_page *page);

#endif
