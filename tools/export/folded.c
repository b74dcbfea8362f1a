/* Folded stacks, as flamegraph.pl reads them: "outer;inner 123". */
#include "export/stacks.h"
#include "table/escape.h"
#include <math.h>

/* The format has no quoting. A number at a name's end would be taken for a second count. */
static char *frame_text(const char *name)
{
	char *text = escape_for_terminal(name);
	char *last_space = strrchr(text, ' ');

	for (char *semicolon = text; (semicolon = strchr(semicolon, ';'));)
		*semicolon = ':';
	if (last_space && !last_space[1 + strspn(last_space + 1, "0123456789.")])
		*last_space = '_';
	return text;
}

struct frame {
	const void *subject;

	char *text;
};

static const char *frame_of(struct intern_table *frames, const struct tree_node *node)
{
	struct frame *frame =
		INTERN(frames, &(struct frame){ .subject = node->subject }, text, NULL);

	if (!frame->text) {
		AUTO_FREE char *with_line = node->frame ? stack_frame_text(node->frame) : NULL;

		frame->text = frame_text(with_line ?: node->name);
	}
	return frame->text;
}

static void write_stack(FILE *stream, struct intern_table *frames, const struct tree_node *node,
			long long weight)
{
	AUTO_ARRAY name_array texts = { 0 };

	for (; node->parent; node = node->parent)
		ARRAY_ADD(&texts, frame_of(frames, node));
	while (texts.count--) {
		fputs_unlocked(texts.items[texts.count], stream);
		fputc_unlocked(texts.count ? ';' : ' ', stream);
	}
	fprintf(stream, "%lld\n", weight);
}

static struct error *write_folded(struct export_job *job)
{

	CLEANUP(intern_deinit) struct intern_table frames = { 0 };
	struct error *error = stacks_load(job, false, &job->profile);
	size_t quantity;

	if (error || (error = tree_find_weight(&job->profile->tree, job->weight, &quantity)))
		return error;
	for (size_t i = 1; i < job->profile->tree.nodes.items.count; i++) {
		const struct tree_node *node = tree_node_at(&job->profile->tree, i);
		long long weight = llround(node->self[quantity]);

		if (weight > 0)
			write_stack(job->stream, &frames, node, weight);
	}
	ARRAY_EACH(frame, &frames.items)
		free(((struct frame *)*frame)->text);
	return NULL;
}

const struct exporter exporter_folded = {
	.name = "folded",
	.file_names = "*.@(folded|collapsed)?(.gz)",
	.takes_by = true,
	.takes_weight = true,
	.write = write_folded,
};
