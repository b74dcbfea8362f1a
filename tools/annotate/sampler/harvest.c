#include "annotate/sampler/harvest.h"
#include "annotate/sampler/appender.h"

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
	sample->weight += (uint64_t)((double)harvest->plan.events[event].period *
				     (1 + harvest->extra_weight));
}

#define SAMPLES_PER_RECORD \
	((TRACE_MAX_RECORD_BYTES - sizeof(struct trace_samples)) / sizeof(struct trace_sample))

static int put_samples(struct appender *appender, const struct harvest *harvest, size_t event)
{
	size_t left = harvest->samples[event].count;
	int error;

	/* An event without samples has a record too, which says that it was measured. */
	do {
		size_t count = left < SAMPLES_PER_RECORD ? left : SAMPLES_PER_RECORD;
		struct trace_samples head = { .record = { .kind = RECORD_SAMPLES, .id = count } };

		left -= count;
		/* The events share their rings, so the first answers for all that was dropped. */
		head.lost = event || left ? 0 : harvest->lost;
		memcpy(head.event, harvest->plan.events[event].counter.name, sizeof(head.event));
		error = appender_prepend(appender, &head.record, sizeof(head),
					 count ? harvest->samples[event].items + left : NULL,
					 count * sizeof(struct trace_sample));
	} while (left && !error);
	return error;
}

static int put_mapping(struct appender *appender, const struct mapped_file *file)
{
	struct trace_mapping head = { .record = { .kind = RECORD_MAPPING, .id = file->number },
				      .identity = file->identity };

	return appender_prepend(appender, &head.record, sizeof(head), file->path,
				strlen(file->path) + 1);
}

static int put_all(struct appender *appender, const struct harvest *harvest)
{
	struct trace_sampling sampling = harvest->sampling;
	int error = 0;

	for (size_t event = harvest->plan.count; event-- && !error;)
		error = put_samples(appender, harvest, event);
	for (size_t file = harvest->sampled_files.count; file-- && !error;)
		error = put_mapping(appender, harvest->sampled_files.items[file]);
	sampling.record.kind = RECORD_SAMPLING;
	return error ?: appender_prepend(appender, &sampling.record, sizeof(sampling), NULL, 0);
}

struct error *harvest_store(const struct harvest *harvest, const char *trace_path)
{
	CLEANUP(appender_close) struct appender appender;
	int error = appender_open(&appender, trace_path);

	if (error || (error = put_all(&appender, harvest)) || (error = appender_publish(&appender)))
		return error_from_errno(error, "cannot add the samples to %s", trace_path);
	return NULL;
}
