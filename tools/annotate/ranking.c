#include "annotate/ranking.h"
#include "annotate/body.h"

static void add(struct intern_table *ranking, struct ranked key, struct sample_sum samples)
{
	if (samples.counts[0])
		sample_sum_add(&INTERN(ranking, &key, symbol, &(bool){ 0 })->samples, &samples);
}

struct ranked *ranking_row_at(struct intern_table *ranking, struct sample_set *set,
			      const struct sampled_file *file, uint64_t address)
{
	struct code_symbol code;
	bool is_known = file->binary && binary_function_at(file->binary, address, &code);
	AUTO_FREE char *name = is_known ? code_name(&code) : NULL;
	struct ranked key = { .file = file,
			      .name = name ? intern_string(&set->strings, name, SIZE_MAX) : NULL };
	struct ranked *row = INTERN(ranking, &key, symbol, &(bool){ 0 });

	if (is_known && code.name && !row->symbol)
		row->symbol = intern_string(&set->strings, code.name, code_stem_bytes(code.name));
	return row;
}

void ranking_add_file(struct intern_table *ranking, struct sample_set *set,
		      const struct sampled_file *file)
{
	uint64_t done = 0;

	if (!file->binary) {
		add(ranking, (struct ranked){ .file = file }, file->total);
		return;
	}
	ARRAY_EACH(hit, &file->hits) {
		struct code_symbol code;

		if (hit->place < done)
			continue;
		done = binary_function_at(file->binary, hit->place, &code) ? code.end
									   : hit->place + 1;

		struct sample_sum samples = sampled_file_sum(file, hit->place, done);

		if (samples.counts[0])
			sample_sum_add(&ranking_row_at(ranking, set, file, hit->place)->samples,
				       &samples);
	}
}

static int compare_ranked(const void *left_item, const void *right_item)
{
	const struct ranked *left = *(struct ranked *const *)left_item;
	const struct ranked *right = *(struct ranked *const *)right_item;

	return COMPARE(right->samples.weights[0], left->samples.weights[0])
		       ?: strcmp(left->name ?: "", right->name ?: "");
}

void ranking_finish(struct intern_table *ranking, const struct sample_set *set)
{
	add(ranking, (struct ranked){ 0 }, set->outside_files);
	ARRAY_SORT(&ranking->items, compare_ranked);
}

void ranking_init(struct intern_table *ranking, struct sample_set *set)
{
	INTERN_EACH(struct sampled_file, file, &set->files) {
		sampled_file_open(set, file);
		ranking_add_file(ranking, set, file);
	}
	ranking_finish(ranking, set);
}
