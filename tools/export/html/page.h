/*
 * A web page as a document, so that the views can print into it. page/data.js reads what they
 * print.
 *
 *	page_begin, { page_begin_chunk, blocks..., page_end_chunk }..., page_end
 *
 * A block is a document's line, field or table, or a section of further blocks. The browser unpacks
 * a chunk only when it is to be shown.
 */
#ifndef TSCPROF_TOOLS_EXPORT_HTML_PAGE_H
#define TSCPROF_TOOLS_EXPORT_HTML_PAGE_H

#include "base/intern.h"
#include "base/map.h"
#include "table/document.h"

/* Gives each distinct key its index among the items. */
struct page_list {
	struct intern_table items;
	struct map places; /* from 1 */
};

struct page {
	struct document document;
	FILE *stream;

	char *chunk_name;
	char *chunk;
	size_t chunk_bytes;
	size_t earlier_bytes;
	/* Names are long and tables are many, so each text and each list of columns is kept once.
	 */
	struct page_list texts;
	struct page_list layouts;
	struct map recent_layouts; /* their places, by a hash of the columns' addresses */
};

/* The kind tells the scripts what the page is, and the unit which figures to show first. */
void page_begin(struct page *page, FILE *stream, const char *kind, enum unit unit);
/* Also frees the page. */
void page_end(struct page *page);

void page_begin_chunk(struct page *page, const char *name_format, ...) PRINTF_LIKE(2);

/* Unpacking ends after the page has loaded, which is too late for a browser that takes a picture.
 */
enum chunk_form {
	CHUNK_PACKED,
	CHUNK_FIRST_SEEN, /* packed only if it is large */
	CHUNK_PLAIN,
};

void page_end_chunk(struct page *page, enum chunk_form form);

void page_open_section(struct page *page, const char *key);
void page_close_section(struct page *page);

/* A section of lines. */
void page_add_lines(struct page *page, const char *key, const string_array *lines);

/*
 * Tells the page which function or region each row of the table just before is of, where that
 * table does not say. It needs one subject for each row, and ends with document_end_table().
 */
void page_begin_subjects(struct page *page);
void page_add_subject(struct page *page, const char *name, bool is_region);

/* Of all the data so far, before it is packed. */
size_t page_bytes(const struct page *page);

#endif
