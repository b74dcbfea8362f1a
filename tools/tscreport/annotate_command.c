#include "annotate/pairing.h"
#include "annotate/ranking.h"
#include "annotate/search.h"
#include "annotate/view/listing_view.h"
#include "base/words.h"
#include "trace/trace.h"
#include "tscreport/command.h"
#include <errno.h>

static name_array stand_ins;
static bool wants_merge;

struct annotation {
	const char *function; /* NULL to list them */
	size_t sides;
	struct sample_set sets[SIDES];
	struct listing listings[SIDES];
};

static void annotation_deinit(struct annotation *annotation)
{
	for (size_t side = 0; side < SIDES; side++) {
		listing_deinit(&annotation->listings[side]);
		sample_set_deinit(&annotation->sets[side]);
	}
	ARRAY_FREE(&stand_ins);
}

/* A function may have the name of a file, but not of a trace. */
static bool is_trace(const char *path)
{
	AUTO_TRACE struct trace trace;
	AUTO_ERROR struct error *error = trace_peek(path, &trace);
	const char *extension = strrchr(path, '.');

	return !error || (extension && !strcmp(extension, ".bin"));
}

static struct error *load(struct annotation *annotation)
{
	const char **operands = request.operands.items;
	struct error *error = NULL;

	if (request.operands.count && !is_trace(operands[0])) {
		annotation->function = operands[0];
		memmove(operands, operands + 1, --request.operands.count * sizeof(*operands));
	}
	request_default_operands();
	annotation->sides =
		annotation->function && request.operands.count == SIDES && !wants_merge ? SIDES : 1;
	for (size_t i = 0; i < request.operands.count && !error; i++) {
		struct sample_set *set = &annotation->sets[i % annotation->sides];

		set->stand_ins = &stand_ins;
		error = sample_set_add(set, request.operands.items[i]);
	}
	if (!error && annotation->sides == SIDES &&
	    strcmp(annotation->sets[0].events[0], annotation->sets[1].events[0]) != 0)
		return error_create("cannot compare samples of %s with samples of %s",
				    annotation->sets[0].events[0], annotation->sets[1].events[0]);
	return error;
}

static void warn_of_other_matches(struct sample_set *set, const struct listing *listing,
				  const body_array *bodies)
{
	struct word_list others = { 0 };

	ARRAY_EACH(body, bodies) {
		bool is_repeat = body > bodies->items && body[-1].file == body->file &&
				 body[-1].code.start == body->code.start;

		if (body->weight <= 0 || is_repeat ||
		    (body->file == listing->body.file && listing_find(listing, body->code.start)))
			continue;

		AUTO_FREE char *name = code_name(&body->code);

		word_list_add(&others, "%s@%s", name, basename(body->file->path));
	}
	if (!others.count)
		return;

	AUTO_FREE char *names = word_list_take(&others);

	ARRAY_ADD(&set->warnings, memory_format("other matches have samples too: %s", names));
}

/* The second build shows the same match as the first, even if another is hotter there. */
static const struct body *choose_body(const body_array *bodies, const struct listing *first)
{
	ARRAY_EACH(body, bodies)
		if (first && first->body.asked_as && body->asked_as &&
		    !strcmp(first->body.asked_as, body->asked_as))
			return body;
	return bodies->items;
}

static struct error *prepare_side(struct annotation *annotation, size_t side)
{
	struct sample_set *set = &annotation->sets[side];
	struct listing *listing = &annotation->listings[side];
	AUTO_ARRAY body_array bodies = { 0 };
	struct error *error = search_bodies(set, annotation->function, &bodies);

	if (error ||
	    (error = listing_init(listing, set,
				  choose_body(&bodies, side ? annotation->listings : NULL))))
		return error;
	warn_of_other_matches(set, listing, &bodies);
	sample_set_warn_of_unread(set);
	if (!listing->samples.counts[0])
		ARRAY_ADD(
			&set->warnings,
			memory_format(
				"no sample fell in %s; try a longer run or a higher --annotate-rate",
				listing->name));
	return NULL;
}

static struct error *prepare(struct annotation *annotation, const char *const *traces)
{
	for (size_t side = 0; annotation->function && side < annotation->sides; side++) {
		AUTO_ERROR struct error *error = prepare_side(annotation, side);

		if (error)
			return error_create("%s: %s", traces[side], error->message);
	}
	return NULL;
}

static void print_ranking(struct sample_set *set, size_t top, struct document *document)
{
	CLEANUP(intern_deinit) struct intern_table ranking = { 0 };

	ranking_init(&ranking, set);
	ranking_print(&ranking, set, top, document);
	sample_set_warn_of_unread(set);
}

static void print_listings(const struct annotation *annotation, const char *const *traces,
			   struct document *document)
{
	AUTO_FREE char *caveats = listing_caveats(annotation->listings, annotation->sides);

	listing_print_heading(annotation->listings, annotation->sides, traces, document);
	listing_print_tables(annotation->listings, annotation->sides, document);
	document_line(document, "%s", caveats);
}

static struct error *run(void)
{
	CLEANUP(annotation_deinit) struct annotation annotation = { 0 };
	struct sample_set *sets = annotation.sets;
	struct document document;
	struct error *error = load(&annotation);

	if (error || (error = prepare(&annotation, request.operands.items)))
		return error;
	document_begin(&document, request.format, stdout, listing_unit(sets));
	if (annotation.function)
		print_listings(&annotation, request.operands.items, &document);
	else
		print_ranking(sets, request.view.top, &document);
	ARRAY_EACH(warning, &sets[1].warnings)
		ARRAY_ADD(&sets[0].warnings, TAKE(*warning));
	return document_end(&document, sets[0].warnings.items, sets[0].warnings.count);
}

static struct error *add_stand_in(const struct option_row *row, const char *value)
{
	(void)row;
	if (access(value, R_OK))
		return error_from_errno(errno, "--binary: %s", value);
	ARRAY_ADD(&stand_ins, value);
	return NULL;
}

static const struct option_row *const option_rows[] = {
	OWN_OPTION("binary", 0, "FILE", "a copy of a file that has moved or changed", add_stand_in),
	OWN_OPTION("merge", 0, NULL, "add two traces up instead of comparing them",
		   option_read_flag, .flag = &wants_merge),
	&option_top,
	&option_format,
	&option_no_from,
	&option_no_to,
	NULL,
};

const struct command command_annotate = {
	.name = "annotate",
	.operands = "[FUNCTION] [TRACE... | A B]",
	.summary = "Show a function's samples by instruction, or compare two builds",
	.options = option_rows,
	.run = run,
};
