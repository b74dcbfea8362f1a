#include "annotate/sampler/appender.h"
#include "annotate/sampler/harvest.h"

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
