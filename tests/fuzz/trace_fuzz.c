/* Reads any bytes as a trace, through every part of the model and every format. */
#include "annotate/ranking.h"
#include "annotate/view/listing_view.h"
#include "base/now.h"
#include "diagnosis/overdue.h"
#include "load/kept_calls.h"
#include "load/load.h"
#include "profile/inside.h"
#include "views/calls/slowest.h"
#include "views/hist/hist_view.h"
#include "views/report/summary.h"
#include "views/timeline/timeline_view.h"
#include "views/tree/tree_view.h"
#include <sys/mman.h>

#define BUCKETS 20
/* A whole inverted tree has the square of a path's length in rows. */
#define TREE_LEVELS 16

static void print(struct profile *profile, const struct format *format, FILE *sink)
{
	AUTO_ROW_VIEW struct row_view view;
	struct document document;

	if (row_view_init(&view, profile, &(struct view_options){ 0 }, format == &format_text))
		abort();
	document_begin(&document, format, sink, profile->unit);
	document.width = 80;
	summary_print(profile, &document);
	row_view_print(&view, &document);
	(format == &format_text ? hist_view_draw : hist_view_list)(&view, BUCKETS, &document);
	if (profile->options.wants_timeline && format == &format_text)
		timeline_view_draw(&view, BUCKETS, &document);
	else if (profile->options.wants_timeline)
		timeline_view_list(&view, &document);
	for (int is_bottom_up = 0; is_bottom_up <= 1; is_bottom_up++)
		tree_view_print(profile,
				(struct branch_walk){ .is_bottom_up = is_bottom_up,
						      .max_depth = TREE_LEVELS },
				&document);
	error_destroy(document_end(&document, profile->warnings.items,
				   format->end ? profile->warnings.count : 0));
}

static void print_samples(const char *path, FILE *sink)
{
	AUTO_SAMPLE_SET struct sample_set set = { 0 };
	CLEANUP(intern_deinit) struct intern_table ranking = { 0 };
	AUTO_ERROR struct error *error = sample_set_add(&set, path);
	struct document document;

	if (error)
		return;
	/* The files that the input names stay closed, as if they were missing. */
	ARRAY_EACH(file, &set.files.items)
		((struct sampled_file *)*file)->was_opened = true;
	ranking_init(&ranking, &set);
	sample_set_warn_of_unread(&set);
	document_begin(&document, &format_text, sink, listing_unit(&set));
	ranking_print(&ranking, &set, 0, &document);
	error_destroy(document_end(&document, set.warnings.items, set.warnings.count));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
	/* A split by site would open whichever files the input names. */
	const struct split *const splits[] = { NULL, &split_by_thread, &split_by_library,
					       &split_by_value };
	const struct format *const formats[] = { &format_text, &format_json, &format_csv };
	AUTO_CLOSE int descriptor = memfd_create("trace", 0);
	AUTO_FREE char *path = memory_format("/proc/self/fd/%d", descriptor);
	AUTO_FCLOSE FILE *sink = fopen("/dev/null", "w");
	AUTO_PROFILE struct profile *profile = NULL;
	/*
	 * The run's id means nothing to a reader, so the fuzzer may use it to choose the options.
	 */
	size_t choice = count >= sizeof(struct trace_header)
				? bytes[offsetof(struct trace_header, run_id)]
				: 0;
	struct profile_options options = {
		.unit = choice % UNIT_COUNT,
		.is_raw = choice % 5 == 0,
		.by = { { splits[choice % COUNT_OF(splits)] },
			splits[choice % COUNT_OF(splits)] != NULL },
		.wants_tree = true,
		.wants_slowest = true,
		.wants_insides = true,
		.is_quiet = true,
		.wants_timeline = choice % 7 == 1,
		.window.from = { choice % 11 < 2 ? TIME_BEFORE_END : TIME_NONE, NS_PER_MS },
	};

	if (!sink || write(descriptor, bytes, count) != (ssize_t)count)
		abort();

	AUTO_ERROR struct error *error =
		profile_load((const char *const *)&path, 1, &options, &profile);

	if (error)
		return 0;
	print_samples(path, sink);
	for (size_t i = 0; i < COUNT_OF(formats); i++)
		print(profile, formats[i], sink);

	AUTO_ARRAY slow_call_array slowest = { 0 };
	AUTO_ARRAY judged_call_array judged = { 0 };

	slowest_find(profile, TRACE_SLOW_CALLS, &slowest);
	ARRAY_EACH(slow, &slowest)
		if (slow->call->inside)
			inside_arrange(slow->call->inside);
	overdue_judge(profile, &judged);
	error_destroy(profile_visit_calls(profile, &(struct call_visitor){ 0 },
					  &(struct call_span){ 0 }));
	return 0;
}
