#include "views/calls/inside_view.h"
#include "diagnosis/warnings.h"
#include "profile/inside.h"
#include "table/twig.h"
#include "views/calls/call_table.h"

/* ---- What was left out, by function ---- */

#define SUMS_IN_TEXT 8

static const struct column sum_columns[] = {
	COLUMN("calls", "LEFT OUT", STYLE_COUNT, 0),
	COLUMN("self", "SELF", STYLE_DURATION, 0),
	COLUMN("name", "FUNCTION", STYLE_TEXT, 0),
	{ .key = "estimated" },
};

#define SUM_COLUMNS_IN_TEXT 3

typedef ARRAY(struct datum) datum_array;

static struct datum marked(struct datum datum, bool is_estimate)
{
	datum.mark = is_estimate ? MARK_ESTIMATE : datum.mark;
	return datum;
}

static void read_sums(const struct inside *inside, datum_array *data)
{
	ARRAY_EACH(sum, &inside->sums) {
		ARRAY_ADD(data, marked(datum_number(sum->calls), sum->is_estimate));
		ARRAY_ADD(data, marked(datum_number(sum->self), sum->is_estimate));
		ARRAY_ADD(data, datum_text(sum->function->name));
		ARRAY_ADD(data, datum_boolean(sum->is_estimate));
	}
}

/* ---- Text ---- */

#define DRAWN_LEVELS 12

/* A row of the drawing: a call, or else what is left out inside one. */
struct line {
	const struct inner_call *inner;
	uint32_t level;
	bool is_rest;
	bool is_last; /* among its siblings */
};

typedef ARRAY(struct line) line_array;

static void close_calls(line_array *open, uint32_t level, line_array *lines)
{
	while (open->count > level) {
		struct line around = open->items[--open->count];

		if (around.inner->left_out_calls != 0)
			ARRAY_ADD(lines,
				  (struct line){ around.inner, around.level + 1, true, false });
	}
}

static void lay_out(const struct inside *inside, line_array *lines)
{
	AUTO_ARRAY line_array open = { 0 };

	ARRAY_EACH(inner, &inside->calls) {
		struct line line = { .inner = inner,
				     .level = inner->call.depth - inside->calls.items->call.depth };

		close_calls(&open, line.level, lines);
		ARRAY_ADD(lines, line);
		ARRAY_ADD(&open, line);
	}
	close_calls(&open, 0, lines);
	for (size_t i = 0; i < lines->count; i++) {
		size_t next = i + 1;

		while (next < lines->count && lines->items[next].level > lines->items[i].level)
			next++;
		lines->items[i].is_last =
			next == lines->count || lines->items[next].level < lines->items[i].level;
	}
}

static char *label_of(const struct line *line, struct twigs *twigs)
{
	const struct inner_call *inner = line->inner;
	AUTO_FREE char *text = call_text(&inner->call);
	char *label = memory_copy_string(twigs_next(twigs, line->level, line->is_last).text);

	if (!line->is_rest)
		words_append(&label, "%s%s", text,
			     inner->call.kind == CELL_UNFINISHED ? " (did not return)" : "");
	else if (isnan(inner->left_out_calls))
		words_append(&label, "… any calls were not kept");
	else
		words_append(
			&label, "… %s left out",
			words_count((uint64_t)inner->left_out_calls,
				    inner->call.thread->has_skipped_calls ? "timed call" : "call")
				.text);
	return label;
}

static void draw_calls(struct call_table *table, const struct inside *inside)
{
	AUTO_ARRAY line_array lines = { 0 };
	struct twigs twigs = { .drawn_levels = DRAWN_LEVELS };

	lay_out(inside, &lines);
	call_table_open(table, "inside");
	ARRAY_EACH(line, &lines) {
		AUTO_FREE char *label = label_of(line, &twigs);

		call_table_add(table, (struct call_cell){ .call = &line->inner->call,
							  .inner = line->inner,
							  .outermost = &inside->calls.items->call,
							  .label = label,
							  .is_rest = line->is_rest });
	}
	document_end_table(table->document);
}

static void draw_sums(const struct inside *inside, struct document *document)
{
	AUTO_ARRAY datum_array data = { 0 };

	read_sums(inside, &data);
	document_begin_table(document,
			     (struct table){ "left_out", sum_columns, SUM_COLUMNS_IN_TEXT, false });
	for (size_t i = 0; i < inside->sums.count && i < SUMS_IN_TEXT; i++)
		document_row(document, &data.items[i * COUNT_OF(sum_columns)]);
	document_end_table(document);
}

void inside_view_draw(struct call_table *table, const struct inside *inside)
{
	draw_calls(table, inside);
	draw_sums(inside, table->document);
}

static void print_text(struct profile *profile, const slow_call_array *calls,
		       struct document *document)
{
	struct call_table table;

	slowest_print(profile, calls, document);
	call_table_init(&table, profile, AS_TREE, document);
	ARRAY_EACH(slow, calls) {
		const struct call *call = slow->call;
		const struct inside *inside = call->inside;
		bool is_empty = inside->calls.count == 1 && !inside->sums.count &&
				inside->calls.items->left_out_calls == 0;

		document_line(document, "%td. %s at %s%s%s", slow - calls->items + 1,
			      call->site->definition->function->name,
			      call_start_words(profile, call).text,
			      profile->options.shows_wall_clock ? "" : " s",
			      is_empty ? ": no timed calls inside" : "");
		if (is_empty && !inside->calls.items->call.counts)
			continue;
		inside_view_draw(&table, inside);
	}
	warn_of_binaries(profile);
	call_table_deinit(&table);
}

/* ---- Data ---- */

static void print_csv(struct profile *profile, const slow_call_array *calls,
		      struct document *document)
{
	struct call_table table;

	call_table_begin(&table, "inside", profile, AS_FLAT_TREES, document);
	ARRAY_EACH(slow, calls)
		ARRAY_EACH(inner, &slow->call->inside->calls)
			call_table_add(&table, (struct call_cell){
						       .call = &inner->call,
						       .inner = inner,
						       .place_in_list = slow - calls->items + 1 });
	call_table_end(&table);
}

static void add_json_row(struct call_table *table, const struct call_table *inner_table,
			 const struct slow_call *slow)
{
	const struct inside *inside = slow->call->inside;
	const size_t columns = inner_table->columns.count;
	AUTO_FREE struct datum *data = memory_zeroed(inside->calls.count * columns, sizeof(*data));
	AUTO_ARRAY datum_array sums = { 0 };
	AUTO_STRINGS string_array texts = { 0 };

	for (size_t i = 1; i < inside->calls.count; i++)
		call_table_read(inner_table,
				(struct call_cell){ .call = &inside->calls.items[i].call,
						    .inner = &inside->calls.items[i] },
				&data[(i - 1) * columns], &texts);
	read_sums(inside, &sums);

	struct rows inner_rows = { { "inside", inner_table->columns.items, columns, false },
				   data,
				   inside->calls.count - 1 };
	struct rows sum_rows = { TABLE("left_out", sum_columns), sums.items, inside->sums.count };

	call_table_add(table, (struct call_cell){ .call = &inside->calls.items->call,
						  .times_median = slow->times_median,
						  .inner = inside->calls.items,
						  .inner_rows = &inner_rows,
						  .sum_rows = &sum_rows });
}

static void print_json(struct profile *profile, const slow_call_array *calls,
		       struct document *document)
{
	struct call_table table, inner_table;

	call_table_init(&inner_table, profile, AS_TREE, document);
	call_table_begin(&table, "calls", profile, SLOWEST_FIRST | WITH_INSIDES, document);
	ARRAY_EACH(slow, calls)
		add_json_row(&table, &inner_table, slow);
	call_table_end(&table);
	call_table_deinit(&inner_table);
}

static void warn_of_gaps(struct profile *profile, const slow_call_array *calls)
{
	bool skips = false;
	bool lacks_some = false;

	ARRAY_EACH(slow, calls) {
		const struct inner_call *own = slow->call->inside->calls.items;

		skips |= own->call.thread->has_skipped_calls;
		lacks_some |= isnan(own->call.children);
	}
	if (skips)
		profile_warn(
			profile,
			"calls that sampling skipped leave no event, so they are not drawn and their time is in their caller's self; TSCPROF_SAMPLE=1 times every call");
	if (lacks_some)
		profile_warn(
			profile,
			"some calls' insides were not kept: a thread keeps those of each function's %d slowest, as far as it has room, and a short thread only from 1 ms up",
			TRACE_INSIDE_CALLS);
	if (profile_unseen_time(profile))
		profile_warn(profile, "a call that began %s is unknown, and is not drawn",
			     profile_unseen_time(profile));
}

void inside_view_print(struct profile *profile, const slow_call_array *calls,
		       struct document *document)
{
	warn_of_gaps(profile, calls);
	if (document->format == &format_text)
		print_text(profile, calls, document);
	else if (document->format == &format_json)
		print_json(profile, calls, document);
	else
		print_csv(profile, calls, document);
}
