#include "annotate/sampler/harvest.h"

static void file_deinit(struct mapped_file *file)
{
	for (size_t i = 0; i < SAMPLER_MAX_EVENTS; i++)
		map_deinit(&file->sample_by_offset[i]);
}

void harvest_deinit(struct harvest *harvest)
{
	ARRAY_EACH(file, &harvest->files.items)
		file_deinit(*file);
	file_deinit(&harvest->no_file);
	for (size_t i = 0; i < SAMPLER_MAX_EVENTS; i++)
		ARRAY_FREE(&harvest->samples[i]);
	ARRAY_FREE(&harvest->sampled_files);
	intern_deinit(&harvest->files);
	intern_deinit(&harvest->paths);
}

struct mapped_file *harvest_file(struct harvest *harvest, const char *path,
				 struct trace_file_identity identity)
{
	struct mapped_file key = { .path = intern_string(&harvest->paths, path, SIZE_MAX),
				   .identity = identity };

	return INTERN(&harvest->files, &key, number, &(bool){ 0 });
}

void harvest_count(struct harvest *harvest, size_t event, struct mapped_file *file,
		   uint64_t file_offset)
{
	if (file && !file->number) {
		ARRAY_ADD(&harvest->sampled_files, file);
		file->number = harvest->sampled_files.count;
	}
	if (!file) {
		file = &harvest->no_file;
		file_offset = 0;
	}

	/* A map has no room for zeros, so both its keys and its values are one too high. */
	uint64_t place = map_get(&file->sample_by_offset[event], file_offset + 1);

	if (!place || harvest->samples[event].items[place - 1].count == UINT32_MAX) {
		ARRAY_ADD(&harvest->samples[event],
			  (struct trace_sample){ .file_offset = file_offset,
						 .mapping = file->number });
		place = harvest->samples[event].count;
		map_set(&file->sample_by_offset[event], file_offset + 1, place);
	}

	struct trace_sample *sample = &harvest->samples[event].items[place - 1];

	sample->count++;
	sample->weight += harvest->plan.events[event].period;
}
