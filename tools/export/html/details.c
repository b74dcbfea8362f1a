#include "export/html/details.h"
#include "views/calls/inside_view.h"
#include "views/hist/buckets.h"
#include "views/timeline/timeline_view.h"

#define MOST_BARS 48
#define MOST_STRETCHES 48
#define MOST_CALLS 10

static const struct {
	const char *columns;
	size_t most_rows;
} splits[ASPECT_COUNT] = {
	[ASPECT_SITES] = { "calls,total,mean,p99,max,self", 25 },
	[ASPECT_VALUES] = { "calls,total,mean,p99,max,per_unit,self", 100 },
	[ASPECT_STACKS] = { "calls,total,max,self", 10 },
};

/* The rows of one aspect, with those of each function together. */
struct split_view {
	struct row_view view;
	struct map first_places; /* from 1, by function_key() */
};

/* Finding a table's columns takes a look at every function, so it is done once. */
struct details {
	struct page *page;
	struct profile *profile;
	struct split_view splits[ASPECT_COUNT];
	struct call_table slowest;
	struct call_table inside;
};

/* The same for a function of any of the profiles. */
static uint64_t function_key(struct details *details, const struct function *function)
{
	return (uintptr_t)registry_string(&details->profile->registry, function->name) +
	       function->is_region;
}

/* A profile without values has no such column. */
static void add_value_sums(struct row_view *view)
{
	AUTO_ARRAY row_column_array known = { 0 };

	row_columns_list(view->profile, &known);
	if (row_columns_find(&known, "value_sum"))
		ARRAY_ADD(&view->columns, *row_columns_find(&known, "value_sum"));
}

static void split_view_init(struct details *details, const struct profile *profile,
			    enum aspect aspect)
{
	struct split_view *split = &details->splits[aspect];
	struct row_view *view = &split->view;
	struct view_options options = { .columns = splits[aspect].columns, .top = SIZE_MAX };

	error_destroy(row_view_init(view, profile, &options, true));
	if (aspect == ASPECT_STACKS)
		add_value_sums(view);
	/* The pane names the function already. */
	ARRAY_REMOVE(&view->columns, 0);
	for (size_t i = 0; i < view->rows.count; i++)
		if (!i || view->rows.items[i]->function != view->rows.items[i - 1]->function)
			map_set(&split->first_places,
				function_key(details, view->rows.items[i]->function), i + 1);
}

static void add_stack(struct document *document, const struct caller *caller)
{
	static const struct column columns[] = { COLUMN("name", "STACK", STYLE_TEXT, 0),
						 COLUMN("site", "SITE", STYLE_TEXT, 0) };

	document_begin_table(document, TABLE("stack", columns));
	for (; caller; caller = caller->outer)
		document_row(document, (struct datum[]){ datum_text(caller->frame->function),
							 datum_text(caller->frame->location) });
	document_end_table(document);
}

static void add_split(struct details *details, const struct row *row, enum aspect aspect)
{
	const struct split_view *split = &details->splits[aspect];
	size_t place = map_get(&split->first_places, function_key(details, row->function));
	struct row_view own = split->view;
	bool has_parts = false;
	size_t count = 0;

	if (!place)
		return;
	own.rows.items += place - 1;
	for (; count <= own.rows.count - place &&
	       own.rows.items[count]->function == own.rows.items[0]->function;
	     count++)
		has_parts |= own.rows.items[count]->parts.of[0].subject != NULL;
	if (!has_parts)
		return;
	own.rows.count = count < splits[aspect].most_rows ? count : splits[aspect].most_rows;
	own.rows_left_out = count - own.rows.count;
	page_open_section(details->page, aspect_names[aspect]);
	row_view_print(&own, &details->page->document);
	for (size_t i = 0; i < own.rows.count && aspect == ASPECT_STACKS; i++) {
		page_open_section(details->page, "stack");
		add_stack(&details->page->document, own.rows.items[i]->parts.of[0].subject);
		page_close_section(details->page);
	}
	page_close_section(details->page);
}

static void add_histogram(struct document *document, const struct row *row)
{
	static const struct column columns[] = {
		COLUMN("from", "", STYLE_DURATION, 0),
		COLUMN("to", "", STYLE_DURATION, 0),
		COLUMN("calls", "", STYLE_COUNT, 0),
	};
	AUTO_ARRAY bucket_array buckets = { 0 };

	buckets_fill(&buckets, &row->figures, MOST_BARS);
	document_begin_table(document, TABLE("buckets", columns));
	ARRAY_EACH(bucket, &buckets)
		document_row(document,
			     (struct datum[]){ datum_number(bucket->from), datum_number(bucket->to),
					       datum_number(round(bucket->calls)) });
	document_end_table(document);
}

static void add_enclosing(struct document *document, const struct call *call)
{
	static const struct column columns[] = { COLUMN("name", "INSIDE", STYLE_TEXT, 0) };

	document_begin_table(document, TABLE("enclosing", columns));
	for (const struct path *path = call->enclosing; path; path = path->parent)
		document_row(document, (struct datum[]){ datum_text(path->function->name) });
	document_end_table(document);
}

/* A table of the calls, and a section for each. */
static void add_slowest(struct details *details, const struct row *row)
{
	struct document *document = &details->page->document;
	size_t count = row->slowest.count < MOST_CALLS ? row->slowest.count : MOST_CALLS;

	call_table_open(&details->slowest, "calls");
	for (size_t i = 0; i < count; i++)
		slowest_add(&details->slowest, slow_call_of(row, &row->slowest.items[i]));
	document_end_table(document);
	for (const struct call *call = row->slowest.items; count--; call++) {
		page_open_section(details->page, "call");
		if (call->enclosing)
			add_enclosing(document, call);
		if (call->stack)
			add_stack(document,
				  stack_callers(&details->profile->registry, call->stack));
		if (call->inside)
			inside_view_draw(&details->inside, call->inside);
		else if (!call->nested_calls)
			document_field(document, "is_leaf", datum_boolean(true));
		page_close_section(details->page);
	}
}

static void add_function(struct details *details, const struct row *row)
{
	struct page *page = details->page;

	page_open_section(page, "function");
	if (row->figures.timed > 1 && row->figures.histogram.count)
		add_histogram(&page->document, row);
	/* Fewer calls are all in the table of the slowest, with their times. */
	if (details->profile->options.wants_timeline && row->figures.calls > MOST_CALLS) {
		page_open_section(page, "timeline");
		timeline_view_plot(details->profile, row, MOST_STRETCHES, &page->document);
		page_close_section(page);
	}
	for (enum aspect aspect = ASPECT_SITES; aspect < ASPECT_COUNT; aspect++)
		add_split(details, row, aspect);
	if (row->slowest.count)
		add_slowest(details, row);
	page_close_section(page);
}

void details_add(struct page *page, const char *name, enum chunk_form first_form,
		 const struct reading *reading, const struct row_view *functions, size_t end_bytes)
{
	struct details details = { .page = page, .profile = reading_main(reading) };
	size_t count = functions->rows.count;

	for (enum aspect aspect = ASPECT_SITES; aspect < ASPECT_COUNT; aspect++)
		if (reading->profiles[aspect])
			split_view_init(&details, reading->profiles[aspect], aspect);
	call_table_init(&details.slowest, details.profile, SLOWEST_FIRST, &page->document);
	call_table_drop(&details.slowest, "whereabouts");
	/* The page gives "start" the unit of seconds. */
	ARRAY_EACH(column, &details.slowest.columns)
		if (details.profile->options.shows_wall_clock && !strcmp(column->key, "start"))
			column->key = "start_time";
	call_table_init(&details.inside, details.profile, AS_TREE, &page->document);
	for (size_t next = 0; next < count && (!next || page_bytes(page) < end_bytes);) {
		page_begin_chunk(page, "%s/%zu", name, next / DETAILS_PER_CHUNK);
		do
			add_function(&details, functions->rows.items[next++]);
		while (next < count && next % DETAILS_PER_CHUNK && page_bytes(page) < end_bytes);
		page_end_chunk(page, next <= DETAILS_PER_CHUNK ? first_form : CHUNK_PACKED);
	}
	call_table_deinit(&details.slowest);
	call_table_deinit(&details.inside);
	for (enum aspect aspect = ASPECT_SITES; aspect < ASPECT_COUNT; aspect++) {
		row_view_deinit(&details.splits[aspect].view);
		map_deinit(&details.splits[aspect].first_places);
	}
}
