/*
 * Callgrind's format. Wrapped functions carry the costs. Whatever made an outermost call appears
 * too, with no cost of its own, so that viewers can show the call beside its line of source.
 */
#include "diagnosis/warnings.h"
#include "export/stacks.h"
#include "table/escape.h"
#include "views/report/summary.h"
#include <ctype.h>
#include <inttypes.h>

#define UNKNOWN "???"

struct callgrind {
	FILE *stream;
	struct registry *registry;
	const struct tree *tree;
	/* Of struct numbered. Each name is spelt out once, and is a number from then on. */
	struct intern_table objects;
	struct intern_table files;
	struct intern_table functions;
};

struct numbered {
	const char *name;
	uintptr_t is_recursive;

	size_t number;
};

struct frame {
	const char *object;
	const char *file;
	const char *function;
	bool is_recursive;
};

static void write_name(FILE *stream, const char *prefix, const char *key,
		       struct intern_table *names, struct numbered name)
{
	bool is_new;
	struct numbered *known = INTERN(names, &name, number, &is_new);

	if (!is_new) {
		fprintf(stream, "%s%s=(%zu)\n", prefix, key, known->number);
		return;
	}

	AUTO_FREE char *escaped = escape_for_terminal(name.name);

	known->number = names->items.count;
	/* As in callgrind's own files, inner levels of a recursion are a function of their own. */
	fprintf(stream, "%s%s=(%zu) %s%s\n", prefix, key, known->number, escaped,
		name.is_recursive ? "'2" : "");
}

/* The prefix is "c" for a callee. */
static void write_frame(struct callgrind *out, const char *prefix, struct frame frame)
{
	write_name(out->stream, prefix, "ob", &out->objects,
		   (struct numbered){ .name = frame.object });
	write_name(out->stream, prefix, "fl", &out->files, (struct numbered){ .name = frame.file });
	write_name(out->stream, prefix, "fn", &out->functions,
		   (struct numbered){ .name = frame.function, .is_recursive = frame.is_recursive });
}

static struct frame frame_of(const struct tree_node *node)
{
	const struct object *object = node->definition->object;

	return (struct frame){ object ? object->path : UNKNOWN, UNKNOWN, node->name,
			       node->is_recursive };
}

/* Calls have lines of their own, and a sum of arguments is no cost. */
static bool is_cost(size_t quantity)
{
	return quantity == QUANTITY_TIME || quantity >= QUANTITY_FIRST_EVENT;
}

static void write_costs(const struct callgrind *out, const double *costs)
{
	for (size_t i = 0; i < out->tree->quantity_count; i++)
		if (is_cost(i))
			fprintf(out->stream, " %lld", llround(fmax(costs[i], 0)));
	fputc('\n', out->stream);
}

static void write_call(struct callgrind *out, const struct tree_node *callee, uint64_t calls,
		       unsigned line, const double *costs)
{
	write_frame(out, "c", frame_of(callee));
	/* After a count of 0, the costs would be read as the caller's own. */
	fprintf(out->stream, "calls=%" PRIu64 " 0\n%u", calls ? calls : 1, line);
	write_costs(out, costs);
}

static void write_call_from_site(struct callgrind *out, const struct tree_node *callee,
				 const struct row *row, const double *costs)
{
	static const struct place nowhere = { .location = UNKNOWN };
	const struct site *site = tree_row_site(row);
	const struct place *place = site ? registry_place(out->registry, site) : &nowhere;

	write_frame(out, "",
		    (struct frame){ site && site->object ? site->object->path : UNKNOWN,
				    place->file ? place->file : UNKNOWN,
				    place->caller ? place->caller : place->location, false });
	fprintf(out->stream, "%u 0\n", place->line); /* Only lines with a cost are annotated. */
	write_call(out, callee, row->figures.calls, place->line, costs);
}

/*
 * Time inside calls that never returned is in no row's sum. It is added to a site that has such
 * calls.
 */
static void write_outermost_calls(struct callgrind *out, const struct tree_node *node)
{
	const struct row **unfinished = NULL;
	double rest[MAX_QUANTITIES] = { 0 };

	memcpy(rest, node->total, out->tree->quantity_count * sizeof(*rest));
	ARRAY_EACH(row, &node->site_rows) {
		for (size_t i = 0; i < out->tree->quantity_count; i++)
			rest[i] -= is_cost(i) ? tree_row_inclusive(*row, i) : 0;
		/* Estimates of the two can differ by their rounding. */
		if ((double)(*row)->figures.calls > (*row)->figures.returned + 0.5)
			unfinished = row;
	}
	ARRAY_EACH(row, &node->site_rows) {
		double costs[MAX_QUANTITIES] = { 0 };

		for (size_t i = 0; i < out->tree->quantity_count; i++)
			if (is_cost(i))
				costs[i] = tree_row_inclusive(*row, i) +
					   (row == unfinished ? rest[i] : 0);
		write_call_from_site(out, node, *row, costs);
	}
}

static void write_node(struct callgrind *out, const struct tree_node *node)
{
	write_outermost_calls(out, node);
	write_frame(out, "", frame_of(node));
	fputc('0', out->stream);
	write_costs(out, node->self);
	ARRAY_EACH(child, &node->children)
		write_call(out, *child, llround((*child)->self[QUANTITY_CALLS]), 0,
			   (*child)->total);
}

static void write_text(FILE *stream, const char *lead, const char *text)
{
	AUTO_FREE char *escaped = escape_for_terminal(text);

	fprintf(stream, "%s%s\n", lead, escaped);
}

static void write_header(const struct callgrind *out, const struct profile *profile)
{
	const struct process *first = profile->runs.items[0].first_process;
	AUTO_FREE char *run_line = summary_run_line(profile);
	AUTO_FREE char *clock_line = summary_clock_line(profile);

	fputs("# callgrind format\nversion: 1\ncreator: tscprof " TSCPROF_VERSION "\n",
	      out->stream);
	write_text(out->stream, "cmd: ", first ? first->command : UNKNOWN);
	write_text(out->stream, "desc: Run: ", run_line);
	write_text(out->stream, "desc: Clock: ", clock_line);
	ARRAY_EACH(warning, &profile->warnings)
		write_text(out->stream, "desc: Warning: ", *warning);
	fprintf(out->stream, "positions: line\nevents: time_%s", unit_names[profile->unit]);
	for (size_t i = QUANTITY_FIRST_EVENT; i < out->tree->quantity_count; i++) {
		fputc(' ', out->stream);
		for (const char *at = out->tree->quantity_names[i]; *at; at++)
			fputc(isalnum((unsigned char)*at) ? *at : '_', out->stream);
	}
	fputs("\nsummary:", out->stream);
	write_costs(out, tree_node_at(out->tree, 0)->total);
}

static struct error *write_callgrind(struct export_job *job)
{

	struct error *error = stacks_load(job, true, &job->profile);

	if (error)
		return error;

	struct callgrind out = { .stream = job->stream,
				 .registry = &job->profile->registry,
				 .tree = &job->profile->tree };

	write_header(&out, job->profile);
	for (size_t i = 1; i < job->profile->tree.nodes.items.count; i++)
		write_node(&out, tree_node_at(&job->profile->tree, i));
	warn_of_binaries(job->profile);
	intern_deinit(&out.objects);
	intern_deinit(&out.files);
	intern_deinit(&out.functions);
	return NULL;
}

const struct exporter exporter_callgrind = {
	.name = "callgrind",
	.file_names = "@(callgrind.out*|*.callgrind)",
	.write = write_callgrind,
};
