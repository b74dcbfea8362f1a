#include "annotate/samples.h"
#include "base/words.h"

void sample_sum_add(struct sample_sum *sum, const struct sample_sum *more)
{
	for (size_t i = 0; i < SAMPLER_MAX_EVENTS; i++) {
		sum->counts[i] += more->counts[i];
		sum->weights[i] += more->weights[i];
	}
}

void sample_set_deinit(struct sample_set *set)
{
	INTERN_EACH(struct sampled_file, file, &set->files) {
		ARRAY_FREE(&file->hits);
		binary_close(file->binary);
	}
	strings_free(&set->warnings);
	intern_deinit(&set->files);
	intern_deinit(&set->timed);
	intern_deinit(&set->resolved_paths);
	intern_deinit(&set->stub_owners);
	strings_free(&set->command);
	intern_deinit(&set->strings);
}

int sample_set_event(const struct sample_set *set, const char *name)
{
	return names_find(set->events, set->event_count, name);
}

struct resolved_path {
	const char *path;

	const char *resolved;
};

/* Each function of each process asks, so the answers are kept. */
static const char *resolve(struct sample_set *set, const char *path)
{
	struct resolved_path key = { .path = intern_string(&set->strings, path, SIZE_MAX) };
	struct resolved_path *known = INTERN(&set->resolved_paths, &key, resolved, &(bool){ 0 });

	if (!known->resolved) {
		AUTO_FREE char *resolved = realpath(path, NULL);

		known->resolved = intern_string(&set->strings, resolved ?: path, SIZE_MAX);
	}
	return known->resolved;
}

/* The kernel gives a path with its links resolved, and not every build id that the loader sees. */
struct sampled_file *sample_set_file(struct sample_set *set, const char *path,
				     const struct trace_file_identity *identity)
{
	const char *resolved = resolve(set, path);
	struct sampled_file *by_path = NULL;

	INTERN_EACH(struct sampled_file, file, &set->files) {
		bool has_identity = !memcmp(&file->identity, identity, sizeof(*identity));
		bool has_path = file->path == resolved || !strcmp(file->path, path);

		if (has_identity && has_path)
			return file;
		if (has_identity ||
		    (has_path && !file->identity.build_id_bytes && identity->build_id_bytes))
			by_path = file;
	}
	return by_path;
}

static int compare_hits(const void *left, const void *right)
{
	return COMPARE(((const struct hit *)left)->place, ((const struct hit *)right)->place);
}

bool sampled_file_open(const struct sample_set *set, struct sampled_file *file)
{
	if (file->was_opened)
		return file->binary;
	file->was_opened = true;
	file->binary = binary_open(file->path, &file->identity, &file->state);
	for (size_t i = 0; !file->binary && set->stand_ins && i < set->stand_ins->count; i++)
		file->binary = binary_open(set->stand_ins->items[i], &file->identity,
					   &(enum binary_state){ 0 });
	if (!file->binary)
		return false;
	ARRAY_EACH(hit, &file->hits)
		if (!binary_address_of_offset(file->binary, hit->place, &hit->place))
			hit->place = UINT64_MAX;
	ARRAY_SORT(&file->hits, compare_hits);
	return true;
}

struct sample_sum sampled_file_sum(const struct sampled_file *file, uint64_t start, uint64_t end)
{
	const struct hit *hits = file->hits.items;
	struct sample_sum sum = { 0 };
	size_t at = 0;

	for (size_t high = file->hits.count; at < high;) {
		size_t middle = at + (high - at) / 2;

		if (hits[middle].place < start)
			at = middle + 1;
		else
			high = middle;
	}
	for (; at < file->hits.count && hits[at].place < end; at++) {
		sum.counts[hits[at].event] += hits[at].count;
		sum.weights[hits[at].event] += (double)hits[at].weight;
	}
	return sum;
}

char *sample_set_describe_unread(const struct sample_set *set)
{
	struct word_list unread = { 0 };

	INTERN_EACH(const struct sampled_file, file, &set->files)
		if (file->was_opened && !file->binary && *file->path == '/')
			word_list_add(&unread, "%s %s", file->path,
				      file->state == BINARY_REBUILT ? "was rebuilt after the run"
								    : "is missing");
	if (!unread.count)
		return NULL;

	char *text = word_list_take(&unread);

	words_append(&text, "; --binary=FILE names a copy of what was recorded");
	return text;
}

void sample_set_warn_of_unread(struct sample_set *set)
{
	char *unread = sample_set_describe_unread(set);

	if (unread)
		ARRAY_ADD(&set->warnings, unread);
	INTERN_EACH(const struct sampled_file, file, &set->files)
		if (file->binary && binary_debug_fault(file->binary))
			ARRAY_ADD(&set->warnings, memory_format("%s %s", basename(file->path),
								binary_debug_fault(file->binary)));
}
