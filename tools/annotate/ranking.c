#include "annotate/ranking.h"
#include "annotate/body.h"

static void add(struct intern_table *ranking, struct ranked key, struct sample_sum samples)
{
	if (samples.counts[0])
		sample_sum_add(&INTERN(ranking, &key, samples, &(bool){ 0 })->samples, &samples);
}

static void add_functions(struct intern_table *ranking, struct sample_set *set,
			  const struct sampled_file *file)
{
	uint64_t done = 0;

	ARRAY_EACH(hit, &file->hits) {
		struct code_symbol code;

		if (hit->place < done)
			continue;

		bool is_known = binary_function_at(file->binary, hit->place, &code);
		AUTO_FREE char *name = is_known ? code_name(&code) : NULL;

		done = is_known ? code.end : hit->place + 1;
		add(ranking,
		    (struct ranked){ .file = file,
				     .name = name ? intern_string(&set->strings, name, SIZE_MAX)
						  : NULL },
		    sampled_file_sum(file, hit->place, done));
	}
}

static int compare_ranked(const void *left_item, const void *right_item)
{
	const struct ranked *left = *(struct ranked *const *)left_item;
	const struct ranked *right = *(struct ranked *const *)right_item;

	return COMPARE(right->samples.weights[0], left->samples.weights[0])
		       ?: strcmp(left->name ?: "", right->name ?: "");
}

void ranking_init(struct intern_table *ranking, struct sample_set *set)
{
	INTERN_EACH(struct sampled_file, file, &set->files) {
		if (sampled_file_open(set, file))
			add_functions(ranking, set, file);
		else
			add(ranking, (struct ranked){ .file = file }, file->total);
	}
	add(ranking, (struct ranked){ 0 }, set->outside_files);
	ARRAY_SORT(&ranking->items, compare_ranked);
}
