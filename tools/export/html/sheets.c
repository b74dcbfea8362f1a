#include "export/html/sheets.h"
#include "export/html/details.h"
#include "export/html/flame.h"
#include "views/calls/call_table.h"

/* Before they are packed, to about a quarter. The costliest functions get their details first. */
#define WHOLE_BYTES (48 << 20)
#define ALL_SCOPES_BYTES (24 << 20)
/* What a scope must have for each row and each frame, so that room is left for details. */
#define BYTES_PER_ROW 200
#define BYTES_PER_FRAME 100

#define MOST_SCOPES 1024
#define MOST_OPEN_CALLS 200

/* What one choice of scope shows. */
struct sheet {
	const struct reading *reading;
	const struct scope *scope; /* NULL for the whole */
	const node_array *roots;
	const judged_call_array *open_calls; /* of all scopes */
	size_t bytes;
};

static void add_open_calls(struct page *page, const struct sheet *sheet)
{
	AUTO_ARRAY ARRAY(const struct function *) listed = { 0 };
	struct document *document = &page->document;
	struct call_table table;
	size_t count = 0;

	call_table_init(&table, reading_main(sheet->reading), OLDEST_FIRST, document);
	call_table_open(&table, "open");
	ARRAY_EACH(judged, sheet->open_calls) {
		if ((!sheet->scope || scope_holds(sheet->scope, judged->open->call.thread)) &&
		    count++ < MOST_OPEN_CALLS) {
			call_table_add_open(&table, judged);
			ARRAY_ADD(&listed, judged->open->call.site->definition->function);
		}
	}
	document_end_table(document);
	page_begin_subjects(page);
	ARRAY_EACH(function, &listed)
		page_add_subject(page, (*function)->name, (*function)->is_region);
	document_end_table(document);
	document_field(document, "open_calls", datum_count(count));
	call_table_deinit(&table);
}

static void add_sheet(struct page *page, const struct sheet *sheet)
{
	const struct profile *profile = reading_main(sheet->reading);
	const size_t end_bytes = page_bytes(page) + sheet->bytes;
	const enum chunk_form form = sheet->scope ? CHUNK_PACKED : CHUNK_FIRST_SEEN;
	struct document *document = &page->document;
	struct words name = words_format("%s/%s", unit_names[profile->unit],
					 sheet->scope ? scope_key(sheet->scope).text : "all");
	struct view_options options = { .top = sheet->scope ? sheet->bytes / BYTES_PER_ROW : 0 };
	AUTO_ROW_VIEW struct row_view view = { 0 };

	error_destroy(row_view_init(&view, profile, &options, false));
	page_begin_chunk(page, "%s", name.text);
	row_view_print(&view, document);
	page_open_section(page, "extra_columns");
	ARRAY_EACH(column, &view.columns)
		if (column->is_extra)
			document_line(document, "%s", column->column.key);
	page_close_section(page);
	document_field(document, "run_time", datum_number(profile->active_time));
	document_field(document, "details_per_chunk", datum_count(DETAILS_PER_CHUNK));
	flame_print(&profile->tree, sheet->roots, sheet->bytes / BYTES_PER_FRAME, document);
	add_open_calls(page, sheet);
	page_end_chunk(page, form);
	details_add(page, name.text, form, sheet->reading, &view, end_bytes);
}

static void add_whole(struct page *page, const struct reading *whole)
{
	AUTO_ARRAY judged_call_array open_calls = { 0 };
	AUTO_ARRAY node_array roots = { 0 };

	overdue_judge(reading_main(whole), &open_calls);
	ARRAY_ADD(&roots, tree_node_at(&reading_main(whole)->tree, 0));
	add_sheet(page, &(struct sheet){ whole, NULL, &roots, &open_calls, WHOLE_BYTES });
}

static int compare_busiest_first(const void *left_scope, const void *right_scope)
{
	const struct scope *left = *(struct scope *const *)left_scope;
	const struct scope *right = *(struct scope *const *)right_scope;

	return COMPARE(!!left->process, !!right->process) ?: COMPARE(right->calls, left->calls) ?:
	       memcmp(&left->id, &right->id, sizeof(left->id));
}

/* The idlest come first, and leave to the others what they do not need. */
static void add_scopes(struct page *page, struct scopes *scopes, struct map *added)
{
	const size_t end_bytes = page_bytes(page) + ALL_SCOPES_BYTES;
	AUTO_ARRAY judged_call_array open_calls = { 0 };
	AUTO_ARRAY scope_array busiest = { 0 };

	overdue_judge(reading_main(&scopes->reading), &open_calls);
	ARRAY_EACH(scope, &scopes->distinct)
		ARRAY_ADD(&busiest, *scope);
	ARRAY_SORT(&busiest, compare_busiest_first);

	const size_t count = busiest.count < MOST_SCOPES ? busiest.count : MOST_SCOPES;

	for (size_t left = count; left; left--) {
		const struct scope *scope = busiest.items[left - 1];
		double share = ((double)end_bytes - (double)page_bytes(page)) / (double)left;

		scopes_enter(scopes, scope);
		add_sheet(page,
			  &(struct sheet){ &scopes->reading, scope, &scope->roots, &open_calls,
					   fmax(share, (double)ALL_SCOPES_BYTES / (double)count) });
		map_set(added, (uintptr_t)scope, true);
	}
}

static void list_scopes(const struct scopes *scopes, const struct map *added,
			struct document *document)
{
	static const struct column columns[] = {
		{ .key = "key" }, { .key = "kind" }, { .key = "name" }, { .key = "calls" }
	};

	document_begin_table(document, TABLE("scopes", columns));
	ARRAY_EACH(scope, &scopes->distinct) {
		AUTO_FREE char *name = scope_name(scopes, *scope);

		if (map_get(added, (uintptr_t)*scope))
			document_row(document, (struct datum[]){ datum_text(scope_key(*scope).text),
								 datum_text(scope_kind(*scope)),
								 datum_text(name),
								 datum_count((*scope)->calls) });
	}
	document_end_table(document);
}

static void warn_of_missing_scopes(const struct scopes *scopes, struct profile *whole)
{
	if (scopes->reading.paths.count < whole->runs.count)
		profile_warn(
			whole,
			"only %s of the %s can be chosen by themselves, among them those with the least and the most time in the costliest functions; export another's trace alone to see it",
			words_number(scopes->reading.paths.count).text,
			words_count(whole->runs.count, whole->has_ranks ? "rank" : "trace").text);
	if (scopes->distinct.count > MOST_SCOPES)
		profile_warn(whole, "the %s with the fewest calls cannot be chosen by themselves",
			     words_count(scopes->distinct.count - MOST_SCOPES, "thread").text);
}

struct error *sheets_add(struct page *page, const struct reading *whole)
{
	CLEANUP(scopes_deinit) struct scopes scopes = { 0 };
	AUTO_MAP struct map added = { 0 };
	struct error *error = scopes_load(&scopes, whole);

	if (error)
		return error;
	add_whole(page, whole);
	if (!scopes.distinct.count)
		return NULL;
	add_scopes(page, &scopes, &added);
	page_begin_chunk(page, "%s/scopes", unit_names[reading_main(whole)->unit]);
	list_scopes(&scopes, &added, &page->document);
	page_end_chunk(page, CHUNK_FIRST_SEEN);
	warn_of_missing_scopes(&scopes, reading_main(whole));
	return NULL;
}
